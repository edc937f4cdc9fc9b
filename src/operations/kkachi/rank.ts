import { resolve } from "node:path";
import { pick, rank, seeded } from "../../core/ranking.ts";
import { resolvePolicy } from "../../loop/policy.ts";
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
    const { ready, waiting } = pendingTasks(readTasks(resolve(cwd, tasks)));
    const ranked = rank(ready, policy.weights, testsFailing).map(({ item: { infoGain, ...task }, ...scored }) => ({
      ...task,
      info_gain: infoGain,
      ...scored,
    }));
    const selected = pick(ranked, policy.epsilon, seed === undefined ? Math.random : seeded(seed));
    return {
      selected: selected?.id ?? null,
      explored: selected !== ranked[0],
      ...policy,
      ranked,
      waiting: waiting.map(({ id, title, needs }) => ({ id, title, needs })),
    };
  },
});
