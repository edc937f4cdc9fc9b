import * as v from "valibot";
import type { Weights } from "../core/ranking.ts";
import { usage } from "../core/refusal.ts";
import { problems, record } from "../core/schema.ts";
import { seed } from "../loop/config.ts";
import { chance, findMode, weightEntries, weightsIn } from "../loop/modes.ts";
import { policyOf, type Ranking, rankTasks } from "../loop/policy.ts";
import { type taskSchema, toTasks } from "../loop/tasks.ts";

/** A task, spelt as in a task file. */
export type TaskInput = v.InferInput<typeof taskSchema>;

export interface RankOptions {
  /** A built-in mode. */
  mode?: string | undefined;
  /** Weights that override the mode's. */
  weights?: Partial<Weights> | undefined;
  /** Gives tasks of kind fix their bonus. */
  testsFailing?: boolean | undefined;
  /** The chance, from 0 to 1, of selecting the second or third task (default: the mode's). */
  epsilon?: number | undefined;
  /** Makes that chance repeatable. */
  seed?: number | undefined;
}

const optionsSchema = record({
  mode: v.optional(v.string()),
  weights: v.optional(record(weightEntries), {}),
  testsFailing: v.optional(v.boolean(), false),
  epsilon: v.optional(chance),
  seed: v.optional(seed),
});

/** Ranks tasks in memory as `kkachi rank` ranks a file. It reads and changes nothing. */
export function rank(tasks: readonly TaskInput[], options: RankOptions = {}): Ranking {
  const parsed = v.safeParse(optionsSchema, options);
  if (!parsed.success) throw usage(problems(optionsSchema, parsed.issues).join("\n"));
  const { output } = parsed;
  const mode = output.mode === undefined ? undefined : findMode(output.mode);
  const policy = policyOf(mode, weightsIn(output.weights), output.epsilon);
  return rankTasks(toTasks(tasks, "The task list"), policy, output.testsFailing, output.seed);
}
