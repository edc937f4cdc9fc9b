import { createHash } from "node:crypto";
import { join } from "node:path";
import { writeAtomic } from "../../system/files.ts";
import type { Setting } from "../provider.ts";

/** Saves text that an agent takes only as a file, where a confined worker can read it but not change it. */
export function handout({ env }: Setting, text: string, extension: string): string {
  const name = createHash("sha256").update(text).digest("hex").slice(0, 16);
  const path = join(String(env.KEIYAKU_HOME), "handouts", `${name}.${extension}`);
  writeAtomic(path, text);
  return path;
}
