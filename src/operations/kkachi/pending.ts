import { resolve } from "node:path";
import { readTasks, tally } from "../../loop/tasks.ts";
import { operation } from "../operation.ts";
import { tasksFile } from "./inputs.ts";

export default operation({
  summary: "Count pending tasks",
  effect: "read",
  callers: "anyone",
  input: { tasks: tasksFile },
  cli: { positional: ["tasks"] },
  run: ({ tasks }, { cwd }) => tally(readTasks(resolve(cwd, tasks))),
});
