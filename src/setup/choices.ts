import { existsSync, realpathSync } from "node:fs";
import type { Settings } from "../core/settings.ts";
import type { Project } from "../store/project.ts";
import { mergedSettings } from "../store/settings.ts";
import { readJson, writeAtomic } from "../system/files.ts";
import type { Findings } from "./trial.ts";

type Records = Record<string, Record<string, unknown>>;

/** The settings that the trials bear out. */
export function provenSettings({ trials, usable }: Findings, own: Settings): Records {
  const passed = trials.filter(({ verdict }) => verdict === "passed");
  const checks = Object.fromEntries(passed.map(({ name, run }) => [name, { run }]));
  const installs = own.worktree?.create ? [] : usable.filter(({ install }) => install);
  if (installs.length === 0) return { checks };
  // A restored cache stands for every hook, so it must cover them all.
  const caches = installs.flatMap(({ cache }) => cache ?? []);
  const cache = { key: caches.flatMap(({ key }) => key), paths: caches.flatMap(({ paths }) => paths) };
  const create = installs.flatMap(({ install }) => install ?? []);
  return { checks, worktree: caches.length === installs.length ? { create, cache } : { create } };
}

/** Adds to the project's settings each record that neither they nor the user's have. Gives those that it added. */
export function addSettings(project: Project, wanted: Records): { added: Record<string, unknown>; wrote: boolean } {
  const { sources, files } = mergedSettings(project);
  const exists = existsSync(files.project);
  const content = (readJson(files.project) ?? {}) as Records;
  const added: Record<string, unknown> = {};
  for (const [namespace, records] of Object.entries(wanted)) {
    for (const [name, value] of Object.entries(records)) {
      if (sources[`${namespace}.${name}`]) continue;
      content[namespace] = { ...content[namespace], [name]: value };
      added[`${namespace}.${name}`] = value;
    }
  }
  const wrote = !exists || Object.keys(added).length > 0;
  if (wrote) writeAtomic(exists ? realpathSync(files.project) : files.project, `${JSON.stringify(content, null, 2)}\n`);
  return { added, wrote };
}
