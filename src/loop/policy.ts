import { resolve } from "node:path";
import { BASE_WEIGHTS, type Weights } from "../core/ranking.ts";
import { findMode, readMode, readPolicy } from "./modes.ts";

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
export function resolvePolicy(cwd: string, options: PolicyOptions): Policy {
  const { modeFile, modeDir, weightsFile } = options;
  const named = (): ReturnType<typeof findMode> | undefined =>
    options.mode === undefined ? undefined : findMode(options.mode, modeDir && resolve(cwd, modeDir));
  const mode = modeFile === undefined ? named() : readMode(resolve(cwd, modeFile));
  const own = weightsFile === undefined ? undefined : readPolicy(resolve(cwd, weightsFile));
  return {
    mode: mode?.name ?? null,
    epsilon: options.epsilon ?? mode?.epsilon ?? 0,
    weights: { ...BASE_WEIGHTS, ...mode?.weights, ...own?.weights },
  };
}
