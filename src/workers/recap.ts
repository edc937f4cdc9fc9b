// An agent with no session to resume is told the conversation again.

import { fenced } from "../core/plain.ts";
import type { Project } from "../store/project.ts";
import { MEBIBYTE, readJson, writeAtomic } from "../system/files.ts";
import { callFile } from "./order.ts";

export interface Said {
  by: "user" | "worker";
  text: string;
}

/** How many characters are kept beside the first prompt. */
const LENGTH = 4_000_000;

/** The first prompt, which holds the task, and the newest of the rest. */
function abridge(said: Said[]): Said[] {
  let length = 0;
  const cut = said.findLastIndex(({ text }) => {
    length += text.length;
    return length > LENGTH;
  });
  return said.filter((_, at) => at === 0 || at > cut);
}

export function recap(said: Said[], text: string): string {
  if (said.length === 0) return text;
  const past = abridge(said).map(
    ({ by, text }) => `## ${by === "user" ? "You were told" : "You answered"}\n\n${fenced("", text.trimEnd())}`,
  );
  return ["This continues an earlier conversation.", ...past, `## The new message\n\n${text}`].join("\n\n");
}

export function keepSaid(project: Project, id: string, said: Said[]): void {
  writeAtomic(callFile(project, id, "said.json"), JSON.stringify(abridge(said)));
}

/** Nothing once the call's files are pruned. */
export function readSaid(project: Project, id: string): Said[] | undefined {
  return readJson(callFile(project, id, "said.json"), 128 * MEBIBYTE) as Said[] | undefined;
}
