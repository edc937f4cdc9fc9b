import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../store/project.ts";
import { ifPresent } from "../system/files.ts";

/** A file that changed this recently could change again and keep its times. */
const TICK_MS = 2100;
const FINE_TICK_MS = 30;

/**
 * A text that differs whenever one of `refs` has moved or the repository's merge settings have changed, read without a
 * process. A ref is a path in the git directory. Undefined when files alone cannot tell.
 */
export function stampOf(repo: Repository, refs: string[]): string | undefined {
  const parts: unknown[] = [];
  for (const file of ["reftable", "packed-refs", "config", "shallow", "info/attributes", "../.gitattributes"]) {
    const stat = statSync(join(repo.gitDir, file), { throwIfNoEntry: false });
    const tick = stat && stat.ctimeMs % 1000 === 0 ? TICK_MS : FINE_TICK_MS;
    if (stat && (file === "reftable" || Math.abs(Date.now() - stat.ctimeMs) < tick)) return undefined;
    parts.push(stat && [stat.ino, stat.size, stat.ctimeMs]);
  }
  const read = (ref: string): string | undefined => ifPresent(() => readFileSync(join(repo.gitDir, ref), "utf8"));
  try {
    for (const ref of refs) {
      const text = read(ref);
      const pointed = text?.startsWith("ref: refs/") ? read(text.slice("ref: ".length).trim()) : undefined;
      if (pointed?.startsWith("ref:")) return undefined;
      parts.push(ref, text, pointed);
    }
  } catch {
    return undefined;
  }
  return JSON.stringify(parts);
}
