import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { namesIn, remove, writeAtomic } from "../../system/files.ts";
import type { Setting } from "../provider.ts";

/** Every call writes its handouts anew, so this only has to outlast one call. */
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Saves text that an agent takes only as a file, where a confined worker can read it but not change it. */
export function handout({ env }: Setting, text: string, extension: string): string {
  const name = createHash("sha256").update(text).digest("hex").slice(0, 16);
  const folder = join(String(env.KEIYAKU_HOME), "handouts");
  const path = join(folder, `${name}.${extension}`);
  writeAtomic(path, text);
  prune(folder);
  return path;
}

function prune(folder: string): void {
  for (const name of namesIn(folder)) {
    const path = join(folder, name);
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (written !== undefined && Date.now() - written > KEPT_MS) remove(path);
  }
}
