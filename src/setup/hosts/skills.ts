import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../../system/launchers.ts";
import type { Files } from "./host.ts";

export const SKILLS = ["keiyaku", "kkachi"] as const;
type Skill = (typeof SKILLS)[number];

function source(name: Skill): string {
  return readFileSync(join(__dirname, "skills", name, "SKILL.md"), "utf8");
}

/** A skill without its front matter, and with nothing of this machine in it. */
export function skillBody(name: Skill): string {
  return source(name)
    .replace(/^---\r?\n.*?\n---\s*/s, "")
    .trimEnd();
}

/** The last section of Kkachi's skill, for an agent that has not loaded it. */
export function oneTaskContract(): string {
  const body = skillBody("kkachi");
  return body.slice(body.lastIndexOf("\n### ") + 1);
}

/** Tells an agent how to start a program that may not be on its PATH. */
export function launchNote(name: Skill): string {
  return `If \`${name}\` is not on PATH, write this in its place: ${ownCommand(name)}`;
}

/** The skills as files under `folder` of a plugin. */
export function skillFiles(folder: string, names: readonly Skill[] = SKILLS): Files {
  return Object.fromEntries(
    names.map((name) => [`${folder}/${name}/SKILL.md`, `${source(name)}\n${launchNote(name)}\n`]),
  );
}
