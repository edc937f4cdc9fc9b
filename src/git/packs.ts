import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Repository, stateDir } from "../store/project.ts";
import { namesIn } from "../system/files.ts";
import { tryGit } from "./git.ts";

const INTERVAL_MS = 60_000;
/** Git itself would collect garbage at 50. */
const MOST_PACKS = 40;

/** A worker that adds loose objects could also remove or replace them. Packs are read-only, and git reads them first. */
export async function packHistory(repo: Repository): Promise<void> {
  const stamp = stateDir(repo, "packed");
  if (Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) < INTERVAL_MS) return;
  writeFileSync(stamp, "");
  const packs = namesIn(join(repo.gitDir, "objects/pack")).filter((name) => name.endsWith(".pack"));
  await tryGit(repo, ["repack", "-qln", "--no-write-bitmap-index"]);
  if (packs.length >= MOST_PACKS) await tryGit(repo, ["repack", "-qlnd", "--no-write-bitmap-index", "--geometric=2"]);
}
