import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../core/context.ts";
import { ifPresent, namesIn } from "../system/files.ts";
import { type GitPlace, git, gitBytes, rawFields, rawInput } from "./git.ts";

/** A cheap look at the index that spares nearly every command a process. When in doubt it says yes. */
function mayHide(gitDir: string, hashBytes: number): boolean {
  const index = ifPresent(() => readFileSync(join(gitDir, "index")));
  if (!index) return false;
  // Version 2 has no skip-worktree flag, and keeps assume-unchanged in the top bit of each entry's flags.
  if (index.readUInt32BE(4) !== 2 || namesIn(gitDir).some((name) => name.startsWith("sharedindex."))) return true;
  for (let left = index.readUInt32BE(8), at = 12; left > 0; left--) {
    const flags = at + 40 + hashBytes;
    if ((index[flags] ?? 0x80) & 0x80) return true;
    at += (index.indexOf(0, flags + 2) - at + 8) & ~7;
  }
  return false;
}

/** Raw paths whose edits git has been told not to see. A file that a sparse checkout leaves out is not one. */
export async function hiddenPaths(place: GitPlace, head: string, onDisk: (raw: string) => Buffer): Promise<string[]> {
  if (!mayHide(place.gitDir, head.length / 2)) return [];
  return rawFields(await gitBytes(place, ["ls-files", "-v", "-z"]))
    .filter((row) => row[0] === "h" || (/^s/i.test(row) && ifPresent(() => lstatSync(onDisk(row.slice(2))))))
    .map((row) => row.slice(2));
}

/** Makes git see `paths` again, in the private index that `env` names. */
export async function unhide(place: GitPlace, env: Env, paths: string[]): Promise<void> {
  for (const flag of paths.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    const args = ["-c", "core.splitIndex=false", "update-index", flag, "-z", "--stdin"];
    await git(place, args, { env, input: rawInput(paths) });
  }
}
