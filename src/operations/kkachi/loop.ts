import { resolve } from "node:path";
import * as v from "valibot";
import { refuseUnverified } from "../../loop/guard.ts";
import { chance } from "../../loop/modes.ts";
import { choose, randomFrom, resolvePolicy } from "../../loop/policy.ts";
import { changeTasks } from "../../loop/rewrite.ts";
import type { Result, Task } from "../../loop/tasks.ts";
import { applyResult, readTasks, tally, whole } from "../../loop/tasks.ts";
import { field, flag, operation } from "../operation.ts";
import { blockAfter, rankingInput, tasksFile } from "./inputs.ts";

type Step = { id: string; score: number; result: Result; status: Task["status"] };

export default operation({
  summary: "Simulate the loop, to try out a policy",
  effect: "write",
  callers: "worker",
  input: {
    tasks: tasksFile,
    ...rankingInput,
    blockAfter,
    maxSteps: v.optional(
      field(v.pipe(whole, v.maxValue(10_000, "must be at most 10000")), "The most steps to take"),
      20,
    ),
    autoSuccessRate: v.optional(field(chance, "The chance, from 0 to 1, that a step succeeds"), 1),
    write: flag("Store the simulated results in the task file"),
  },
  cli: { positional: ["tasks"] },
  async run(input, { cwd, signal }) {
    const policy = resolvePolicy(cwd, input);
    const simulate = (tasks: Task[]): { steps: Step[]; counts: ReturnType<typeof tally> } => {
      const random = randomFrom(input.seed);
      const steps: Step[] = [];
      while (steps.length < input.maxSteps) {
        const { chosen } = choose(tasks, policy, input.testsFailing, random);
        if (!chosen) break;
        const result = random() < input.autoSuccessRate ? "success" : "fail";
        applyResult(chosen.item, result, input.blockAfter);
        steps.push({ id: chosen.item.id, score: chosen.score, result, status: chosen.item.status });
      }
      if (input.write)
        refuseUnverified(
          cwd,
          input.tasks,
          steps.filter((step) => step.result === "success").map(({ id }) => id),
        );
      return { steps, counts: tally(tasks) };
    };
    const path = resolve(cwd, input.tasks);
    const outcome = input.write ? await changeTasks(path, signal, simulate) : simulate(readTasks(path));
    return { ...outcome, written: input.write };
  },
});
