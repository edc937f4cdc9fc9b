import { resolve } from "node:path";
import { rankTasks, resolvePolicy } from "../../loop/policy.ts";
import { readTasks } from "../../loop/tasks.ts";
import { operation } from "../operation.ts";
import { rankingInput, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Rank pending tasks and show the one selected",
  effect: "read",
  callers: "anyone",
  input: { tasks: tasksFile, ...rankingInput },
  cli: { positional: ["tasks"] },
  run({ tasks, testsFailing, seed, ...options }, { cwd }) {
    const policy = resolvePolicy(cwd, options);
    return rankTasks(readTasks(resolve(cwd, tasks)), policy, testsFailing, seed);
  },
});
