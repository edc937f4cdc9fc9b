import { resolve } from "node:path";
import { choose, randomFrom, resolvePolicy, shown } from "../../loop/policy.ts";
import { pendingTasks, readTasks } from "../../loop/tasks.ts";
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
    const all = readTasks(resolve(cwd, tasks));
    const { ranked, chosen, explored } = choose(all, policy, testsFailing, randomFrom(seed), all.length);
    const waiting = pendingTasks(all).waiting.map(({ id, title, needs }) => ({ id, title, needs }));
    return { selected: chosen?.item.id ?? null, explored, ...policy, ranked: ranked.map(shown), waiting };
  },
});
