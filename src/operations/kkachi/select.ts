import { resolve } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { choose, randomFrom, resolvePolicy, shown } from "../../loop/policy.ts";
import { readTasks } from "../../loop/tasks.ts";
import { operation } from "../operation.ts";
import { rankingInput, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Print the selected task's id; exit 1 if there is none",
  effect: "read",
  callers: "anyone",
  input: { tasks: tasksFile, ...rankingInput },
  cli: { positional: ["tasks"] },
  run(input, { cwd }) {
    const policy = resolvePolicy(cwd, input);
    const { chosen, explored } = choose(
      readTasks(resolve(cwd, input.tasks)),
      policy,
      input.testsFailing,
      randomFrom(input.seed),
    );
    if (!chosen) throw new Refusal("none-ready", "No pending task is ready.");
    return { selected: chosen.item.id, explored, ...policy, ...shown(chosen) };
  },
});
