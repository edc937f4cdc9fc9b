import { join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../core/refusal.ts";
import { problems } from "../core/schema.ts";
import { type Settings, settingsSchema } from "../core/settings.ts";
import { readJson } from "../system/files.ts";
import type { Project } from "./project.ts";

export type Source = "user" | "project";

export interface MergedSettings {
  settings: Settings;
  /** Where each record came from, by `namespace.name`. */
  sources: Record<string, Source>;
  files: Record<Source, string>;
}

export function settingsFiles(project: Project): Record<Source, string> {
  return { user: join(project.home, "settings.json"), project: join(project.root, ".keiyaku", "settings.json") };
}

/** The user's settings under the primary checkout's. A project record wholly shadows the user's of the same name. */
export function mergedSettings(project: Project): MergedSettings {
  const files = settingsFiles(project);
  const settings: Record<string, object> = {};
  const sources: Record<string, Source> = {};
  for (const source of ["user", "project"] as const) {
    for (const [namespace, records] of Object.entries(readSettingsFile(files[source]))) {
      if (typeof records !== "object") continue;
      settings[namespace] = { ...settings[namespace], ...records };
      for (const name of Object.keys(records)) sources[`${namespace}.${name}`] = source;
    }
  }
  return { settings, sources, files };
}

export function readSettings(project: Project): Settings {
  return mergedSettings(project).settings;
}

/** The schema library skips these keys, which would silently turn off a check of that name. */
function droppedNames(settings: Settings): string[] {
  return (["gates", "checks", "providers"] as const).flatMap((namespace) =>
    ["__proto__", "constructor", "prototype"]
      .filter((name) => Object.hasOwn(settings[namespace] ?? {}, name))
      .map((name) => `${namespace}.${name} has a reserved name. Choose another.`),
  );
}

export function readSettingsFile(path: string): Settings {
  const value = readJson(path) ?? {};
  const parsed = v.safeParse(settingsSchema, value);
  const dropped = parsed.success ? droppedNames(value as Settings) : [];
  if (parsed.success && !Array.isArray(value) && dropped.length === 0) return parsed.output;
  const found = Array.isArray(value)
    ? ["It must be a JSON object."]
    : parsed.issues
      ? problems(settingsSchema, parsed.issues)
      : dropped;
  throw new Refusal("invalid-settings", [`${path} is not valid:`, ...found].join("\n  "), {
    about: [path],
    hint: "keiyaku settings --help",
  });
}
