import { resolve } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { changeTasks } from "../../loop/rewrite.ts";
import { loopRoot, requireState, verifyOf, withState, writeState } from "../../loop/state.ts";
import { applyResult, findTask, readTasks } from "../../loop/tasks.ts";
import { runVerify } from "../../loop/verify.ts";
import { operation } from "../operation.ts";
import { result, taskId } from "./inputs.ts";

export default operation({
  summary: "Record how a task went; a success must pass its verify command",
  effect: "write",
  callers: "worker",
  input: { id: taskId, result },
  cli: { positional: ["id", "result"] },
  async run({ id, result: claimed }, context) {
    const root = loopRoot(context.cwd);
    const began = requireState(root);
    const path = resolve(root, began.tasksFile);
    findTask(readTasks(path), id);
    const check = claimed === "success" && verifyOf(began, id);
    const verified = check ? await runVerify(root, began, check, context) : null;
    const outcome = verified?.passed === false ? "fail" : claimed;
    return withState(root, context.signal, async () => {
      const state = requireState(root);
      if (state.id !== began.id)
        throw new Refusal("loop-replaced", `Another loop was set up meanwhile, so ${id} is not marked.`);
      const { status, failures } = await changeTasks(path, context.signal, (tasks) => {
        const task = findTask(tasks, id);
        if (outcome === "fail" && task.status === "done") task.status = "pending";
        applyResult(task, outcome, state.blockAfter);
        return task;
      });
      if (state.pinned === id) writeState(root, { ...state, pinned: null });
      return { id, result: outcome, status, failures, verified };
    });
  },
  exitCode: ({ verified }) => (verified?.passed === false ? 1 : 0),
});
