// Work moves between machines as files. Neither end takes the other's commits, refs or git settings for its own.
import { join } from "node:path";
import { git } from "../git/git.ts";
import { setRef } from "../git/refs.ts";
import { merge, snapshotCommit } from "../git/trees.ts";
import { captureWorktree, readWorktree, withIndex, worktreePlace } from "../git/worktree.ts";
import type { Repository } from "../store/project.ts";

/** With these, git refuses `.git` in any spelling, as it always does `..`. */
const GUARDED = ["core.protectHFS=true", "core.protectNTFS=true", "core.sparseCheckout=false", "core.splitIndex=false"];

/** Turns a worktree that holds `from` into one that holds `to`. HEAD, the index and a started merge stay as they are. */
export function placeFiles(repo: Repository, folder: string, from: string, to: string): Promise<void> {
  const place = worktreePlace(repo, folder);
  const readTree = [...GUARDED.flatMap((setting) => ["-c", setting]), "read-tree", "--reset"];
  return withIndex(repo, join(place.gitDir, "index"), async (env) => {
    await git(place, [...readTree, from], { env });
    await git(place, [...readTree, "-u", to], { env });
  });
}

/**
 * Puts the files of `returned` into a worktree that held `sent`, beside whatever a person has edited there since.
 * If the two conflict, the person's files go to the ref `aside`, and the result is true. Safe to repeat.
 */
export async function takeFiles(
  repo: Repository,
  folder: string,
  { sent, returned, aside }: { sent: string; returned: string; aside: string },
): Promise<boolean> {
  const state = await readWorktree(repo, folder);
  const now = await captureWorktree(repo, folder, state);
  const onSent = (commit: string): Promise<string> =>
    snapshotCommit(repo, { tree: `${commit}^{tree}`, parents: [sent], message: "Work" });
  const both = now === sent ? returned : (await merge(repo, await onSent(now), await onSent(returned))).tree;
  if (!both) await setRef(repo, aside, now);
  await placeFiles(repo, folder, now, both ?? returned);
  // Staging keeps a file that was added despite `.gitignore`, but would hide conflict markers that are still there.
  if (state.unmerged.length === 0) await git(worktreePlace(repo, folder), ["read-tree", "--reset", both ?? returned]);
  return !both;
}
