import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Mode } from "../core/modes.ts";
import { BASE_WEIGHTS, pick, rank, type Scored, seeded, type Weights } from "../core/ranking.ts";
import { usage } from "../core/refusal.ts";
import { findMode, readMode, readPolicy } from "./modes.ts";
import { pendingTasks, type Task } from "./tasks.ts";

export interface PolicyOptions {
  mode?: string | undefined;
  modeFile?: string | undefined;
  modeDir?: string | undefined;
  weightsFile?: string | undefined;
  epsilon?: number | undefined;
}

export interface Policy {
  mode: string | null;
  epsilon: number;
  weights: Weights;
}

/** A mode file outranks a named mode. Weights are the base's, under the mode's, under the weights file's. */
export function resolvePolicy(cwd: string, options: PolicyOptions, usualFolder?: string): Policy {
  const { modeFile, modeDir, weightsFile } = options;
  const named = (): ReturnType<typeof findMode> | undefined =>
    options.mode === undefined ? undefined : findMode(options.mode, modeFolder(cwd, modeDir, usualFolder));
  const mode = modeFile === undefined ? named() : readMode(resolve(cwd, modeFile));
  const own = weightsFile === undefined ? undefined : readPolicy(resolve(cwd, weightsFile));
  return policyOf(mode, own?.weights, options.epsilon);
}

export function policyOf(mode: Mode | undefined, weights?: Partial<Weights>, epsilon?: number): Policy {
  return {
    mode: mode?.name ?? null,
    epsilon: epsilon ?? mode?.epsilon ?? 0,
    weights: { ...BASE_WEIGHTS, ...mode?.weights, ...weights },
  };
}

export function modeFolder(cwd: string, given: string | undefined, usual = ".kkachi/modes"): string {
  const folder = resolve(cwd, given ?? usual);
  if (given !== undefined && !existsSync(folder)) throw usage(`There is no mode folder ${folder}.`);
  return folder;
}

export function randomFrom(seed: number | null | undefined): () => number {
  return typeof seed === "number" ? seeded(seed) : Math.random;
}

export type Ranked = Scored & { item: Task };

/** The ready tasks, best first, and the one to do. */
export function choose(
  tasks: Task[],
  { weights, epsilon }: Policy,
  testsFailing: boolean,
  random: () => number,
  limit: number = 3,
): { ranked: Ranked[]; chosen: Ranked | undefined; explored: boolean } {
  const ranked = rank(pendingTasks(tasks).ready, weights, testsFailing, limit);
  const chosen = pick(ranked, epsilon, random);
  return { ranked, chosen, explored: chosen !== ranked[0] };
}

/** A task with its score, spelt as in the file. */
export function shown({
  item: { infoGain, ...task },
  ...scored
}: Ranked): Omit<Task, "infoGain"> & Scored & { info_gain: number } {
  return { ...task, info_gain: infoGain, ...scored };
}

export interface Ranking extends Policy {
  selected: string | null;
  /** Chance, and not the score, made the selection. */
  explored: boolean;
  /** The ready tasks, best first. */
  ranked: ReturnType<typeof shown>[];
  /** Pending tasks that need one that is not done. */
  waiting: Pick<Task, "id" | "title" | "needs">[];
}

export function rankTasks(all: Task[], policy: Policy, testsFailing: boolean, seed?: number | null): Ranking {
  const { ranked, chosen, explored } = choose(all, policy, testsFailing, randomFrom(seed), all.length);
  const waiting = pendingTasks(all).waiting.map(({ id, title, needs }) => ({ id, title, needs }));
  return { selected: chosen?.item.id ?? null, explored, ...policy, ranked: ranked.map(shown), waiting };
}
