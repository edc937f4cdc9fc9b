// The worktree that a joined machine lends to one run of an attempt.
import { join } from "node:path";
import { setUp, tearDown } from "../../contracts/setup.ts";
import { calls } from "../../core/call.ts";
import { randomHex } from "../../core/ids.ts";
import { Refusal } from "../../core/refusal.ts";
import { populateSubmodules } from "../../git/submodules.ts";
import { addWorktree, captureWorktree, readWorktree, removeWorktree, startMerge } from "../../git/worktree.ts";
import { journal } from "../../store/journal.ts";
import { type Repository, stateDir, workDir } from "../../store/project.ts";
import { namesIn, remove } from "../../system/files.ts";
import { tryLock } from "../../system/lock.ts";
import { freePort } from "../../system/port.ts";
import { sweep } from "../../system/sweep.ts";
import { killCall } from "../../workers/calls.ts";
import type { Workplace } from "../../workers/environment.ts";
import type { AttemptInput } from "../attempt-payloads.ts";
import { placeFiles } from "../worktree-files.ts";

const TEARDOWN_MS = 60_000;

const ports = new Set<number>();

const folderOf = (repo: Repository, token: string): string => workDir(repo, "worktrees", `guest-${token}`);

/** Runs `work` in a worktree that holds the input's files and is set up. Nothing of it is left afterwards. */
export async function withSite<Result>(
  repo: Repository,
  { work: { commit, head, merging, isTarget }, setup, contract, debt }: AttemptInput,
  work: (site: Workplace & { leash: string }) => Promise<Result>,
): Promise<Result> {
  await clearDeserted(repo);
  const token = randomHex(16);
  const leash = stateDir(repo, "guests", token);
  const release = tryLock(leash, 5000);
  const port = await freePort(ports);
  ports.add(port);
  const folder = folderOf(repo, token);
  const site = { folder, setup, port, token, log: stateDir(repo, "guest-logs", token) };
  try {
    await addWorktree(repo, folder, head);
    if (merging) await startMerge(repo, folder, head, merging);
    if (commit !== head) await placeFiles(repo, folder, await filesNow(repo, folder), commit);
    await populateSubmodules(repo, folder, commit);
    const stop = await setUp(repo, { ...site, isTarget });
    repo.signal.throwIfAborted();
    if (stop)
      throw new Refusal("setup-failed", `A worktree could not be set up: ${stop.reason}\n${stop.output}`.trim());
    return await work({ id: contract, debt, port, worktree: folder, leash });
  } finally {
    await tearDown({ ...repo, signal: AbortSignal.timeout(TEARDOWN_MS) }, site).catch(() => {});
    // What cannot be removed now is tried again by the next attempt, and costs this one nothing.
    await clear(repo, token).catch(() => {});
    release?.();
    ports.delete(port);
  }
}

export async function filesNow(repo: Repository, folder: string): Promise<string> {
  return captureWorktree(repo, folder, await readWorktree(repo, folder));
}

/** Removes what the attempts of a killed `join` left. */
export async function clearDeserted(repo: Repository): Promise<void> {
  for (const token of namesIn(stateDir(repo, "guests"))) {
    const release = tryLock(stateDir(repo, "guests", token));
    if (!release) continue;
    await sweep(token);
    await clear(repo, token).catch(() => {});
    release();
  }
}

async function clear(repo: Repository, token: string): Promise<void> {
  const folder = folderOf(repo, token);
  const running = journal(repo).list(calls, { phases: ["running"] });
  for (const { id, cwd } of running) if (cwd === folder) await killCall(repo, id);
  await removeWorktree(repo, folder);
  for (const area of ["guest-logs", "guests"]) remove(join(repo.state, area, token));
}
