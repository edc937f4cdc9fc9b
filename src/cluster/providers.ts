import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { didYouMean } from "../core/nearest.ts";
import { usage } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import { findProgram } from "../system/programs.ts";
import { findWorker, workerFiles } from "../workers/definition.ts";
import { providers } from "../workers/providers/table.ts";

/** The kinds of provider whose program is here, by its usual name or as one of this machine's workers names it. */
export async function providersHere(project: Project, named: string[] | undefined): Promise<string[]> {
  const kinds = Object.keys(providers);
  const unknown = named?.find((kind) => !kinds.includes(kind));
  if (unknown !== undefined) throw usage(`There is no provider ${unknown}.${didYouMean(unknown, kinds)}`);
  if (named) return [...new Set(named)];
  const has = (program: string): boolean =>
    isAbsolute(program) ? existsSync(program) : findProgram(project.env, program) !== undefined;
  const names = [
    ...workerFiles(project).map(({ name }) => name),
    ...Object.keys(readSettings(project).providers ?? {}),
  ];
  // A broken definition is reported when it is used.
  const workers = await Promise.all(names.map((name) => findWorker(project, name).catch(() => undefined)));
  const defined = workers.flatMap((worker) =>
    worker?.command?.[0] && has(worker.command[0]) ? [worker.provider] : [],
  );
  return kinds.filter((kind) => kind === "command" || defined.includes(kind) || has(kind));
}
