import { resolve } from "node:path";
import { Refusal } from "../core/refusal.ts";
import { overridden, readConfig } from "./config.ts";
import { type PolicyOptions, resolvePolicy } from "./policy.ts";
import { needProblems, readTasks, tally } from "./tasks.ts";

export interface Diagnosis {
  ok: boolean;
  problems: string[];
  counts: ReturnType<typeof tally> | undefined;
}

/** Checks each input by itself, so that one fault does not hide the next. */
export function diagnose(
  cwd: string,
  tasksFile: string,
  configFile: string | undefined,
  options: PolicyOptions,
): Diagnosis {
  const found = new Set<string>();
  const attempt = <Result>(read: () => Result): Result | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      found.add(error.message);
      return undefined;
    }
  };
  const tasks = attempt(() => readTasks(resolve(cwd, tasksFile)));
  for (const problem of needProblems(tasks ?? [])) found.add(problem);
  attempt(() => resolvePolicy(cwd, options));
  for (const file of [configFile, options.weightsFile]) {
    const config = file === undefined ? undefined : attempt(() => readConfig(resolve(cwd, file)));
    if (config) attempt(() => resolvePolicy(cwd, overridden(config, { modeDir: options.modeDir })));
  }
  return { ok: found.size === 0, problems: [...found], counts: tasks && tally(tasks) };
}
