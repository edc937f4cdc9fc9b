import { resolve } from "node:path";
import { refuseUnverified } from "../../loop/guard.ts";
import { changeTasks } from "../../loop/rewrite.ts";
import { applyResult, findTask } from "../../loop/tasks.ts";
import { operation } from "../operation.ts";
import { blockAfter, result, taskId, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Record one result in a task file",
  effect: "write",
  callers: "worker",
  input: { tasks: tasksFile, id: taskId, result, blockAfter },
  cli: { positional: ["tasks", "id"] },
  run(input, { cwd, signal }) {
    if (input.result === "success") refuseUnverified(cwd, input.tasks, [input.id]);
    return changeTasks(resolve(cwd, input.tasks), signal, (tasks) => {
      const task = findTask(tasks, input.id);
      applyResult(task, input.result, input.blockAfter);
      return { id: task.id, result: input.result, status: task.status, failures: task.failures };
    });
  },
});
