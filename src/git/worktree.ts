import {
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { basename, join } from "node:path";
import { randomHex } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import { lockPath, type Repository, stateDir } from "../store/project.ts";
import { ifPresent, MEBIBYTE, remove } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { type GitPlace, git, gitBytes, gitFault, rawFields, rawInput, readable, tryGit } from "./git.ts";
import { hiddenPaths, unhide } from "./hidden.ts";
import { OWN_IDENTITY, snapshotCommit } from "./trees.ts";

/** A contract's worktree. Git names its private directory after the folder. */
export function worktreePlace(repo: Repository, folder: string): GitPlace {
  const gitDir = join(repo.gitDir, "worktrees", basename(folder));
  return { gitDir, commonDir: repo.gitDir, workTree: folder, env: repo.env };
}

export async function addWorktree(repo: Repository, folder: string, commit: string): Promise<void> {
  const whole = ["-c", "core.sparseCheckout=false"];
  // Git reads every other worktree's files while it adds one, and dies on one that is half written.
  await withLock(lockPath(repo, "worktrees"), repo.signal, () =>
    git(repo, [...whole, "worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit]),
  );
  await git(worktreePlace(repo, folder), [
    ...whole,
    "-c",
    "checkout.workers=0",
    "-c",
    "checkout.thresholdForParallelism=1000",
    "read-tree",
    "--reset",
    "-u",
    commit,
  ]);
}

/** The raw paths of the repositories in a worktree, parents first. The top counts if its `.git` became a folder. */
function repositoriesIn(folder: string): string[] {
  const found: string[] = [];
  const folders = [""];
  for (const raw of folders) {
    // A folder that a tool made unreadable holds no work that we could move.
    if (!canRead(rawPath(folder, raw))) continue;
    for (const entry of readdirSync(rawPath(folder, raw), { encoding: "latin1", withFileTypes: true })) {
      if (entry.name !== ".git" && entry.isDirectory()) folders.push(raw ? `${raw}/${entry.name}` : entry.name);
      else if (entry.name === ".git" && (raw || entry.isDirectory())) found.push(raw);
    }
  }
  return found;
}

function canRead(path: Buffer): boolean {
  return ((ifPresent(() => lstatSync(path))?.mode ?? 0) & 0o500) === 0o500;
}

/** Deletes a worktree, so keep its work first. Repositories inside it that hold work are moved to a folder. */
export async function removeWorktree(repo: Repository, folder: string, moved?: (home: string) => void): Promise<void> {
  const nested = repositoriesIn(folder);
  if (nested.length > 0 || existsSync(join(worktreePlace(repo, folder).gitDir, "modules"))) {
    const home = await (await import("./nested.ts")).keepNested(repo, folder, nested);
    if (home) moved?.(home);
    if (home) repo.progress({ event: "kept", message: `Work in nested repositories is kept in ${home}` });
  }
  remove(folder);
  await withLock(lockPath(repo, "worktrees"), undefined, () => remove(worktreePlace(repo, folder).gitDir));
}

export function worktreeExists(repo: Repository, folder: string): boolean {
  return existsSync(folder) && existsSync(worktreePlace(repo, folder).gitDir);
}

/** The HEAD of every worktree, by its folder, with one process. */
export async function worktreeHeads(repo: Repository): Promise<Map<string, string>> {
  const listed = await git(repo, ["worktree", "list", "--porcelain", "-z"]);
  return new Map(
    [...listed.matchAll(/worktree ([^\0]+)\0HEAD (\w+)/g)].map(([, folder = "", head = ""]) => [folder, head]),
  );
}

export interface WorktreeState {
  /** Null on a branch with no commit yet. */
  head: string | null;
  /** Raw paths that differ from HEAD, untracked ones included. A nested repository ends in a slash. */
  dirty: string[];
  unmerged: string[];
  /** Raw paths marked assume-unchanged or skip-worktree. Their edits count all the same. */
  hidden: string[];
  /** The other side of a merge in progress. */
  merging: string | null;
}

/** How many fields come before the path in each kind of `status --porcelain=v2` entry. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };

const HARMLESS = /^(core\.(sparsecheckout|sparsecheckoutcone|hookspath)|index\.sparse|user\.(name|email))$/;

/** A worker can write its worktree's own settings, and those can name programs for our git to run. */
async function setAsideSettings(repo: Repository, place: GitPlace): Promise<void> {
  const file = join(place.gitDir, "config.worktree");
  // The sandbox leaves an empty one in every worktree.
  const stat = lstatSync(file, { throwIfNoEntry: false });
  if (!stat || (stat.isFile() && stat.size === 0)) return;
  const { code, stdout } = await tryGit(repo, ["config", "--file", file, "--name-only", "-z", "--list"]);
  if (code === 0 && rawFields(stdout).every((key) => HARMLESS.test(key))) return;
  ifPresent(() => renameSync(file, `${file}.ignored`));
}

export async function readWorktree(repo: Repository, folder: string): Promise<WorktreeState> {
  const place = worktreePlace(repo, folder);
  await setAsideSettings(repo, place);
  // Looking inside a submodule would run git on configuration that the worker wrote.
  const options = ["--untracked-files=all", "--ignore-submodules=dirty", "--no-renames", "--no-ahead-behind"];
  const status = async (env = {}): Promise<string[]> =>
    rawFields(await gitBytes(place, ["status", "--porcelain=v2", "-z", "--branch", ...options], { env }));
  let entries = await status();
  const head = /^# branch\.oid (\w+)$/.exec(entries[0] ?? "")?.[1] ?? null;
  const hidden = head ? await hiddenPaths(place, head, (raw) => rawPath(folder, raw)) : [];
  if (hidden.length > 0) {
    entries = await withIndex(repo, join(place.gitDir, "index"), async (env) => {
      await unhide(place, env, hidden);
      return status(env);
    });
  }
  const other = ifPresent(() => readFileSync(join(place.gitDir, "MERGE_HEAD"), "latin1"));
  const state: WorktreeState = {
    head,
    hidden,
    dirty: [],
    unmerged: [],
    merging: other?.match(/^\w{40,}/)?.[0] ?? null,
  };
  for (const entry of entries) {
    const before = FIELDS[entry.charAt(0)];
    if (before === undefined) continue;
    const path = entry.split(" ").slice(before).join(" ");
    state.dirty.push(path);
    if (entry.startsWith("u")) state.unmerged.push(path);
  }
  return state;
}

/** Runs `work` with a private index file, which starts as a copy of `from` if that exists. */
export async function withIndex<Result>(
  repo: Repository,
  from: string | null,
  work: (env: { GIT_INDEX_FILE: string }) => Promise<Result>,
): Promise<Result> {
  const index = stateDir(repo, `index-${randomHex(12)}`);
  try {
    const stat = from ? statSync(from, { throwIfNoEntry: false }) : undefined;
    if (from && stat) {
      copyFileSync(from, index);
      // Git tells an edit made in the same tick as the index by the index's own time.
      utimesSync(index, stat.atime, Math.floor(stat.mtimeMs / 1000));
    }
    return await work({ GIT_INDEX_FILE: index });
  } finally {
    rmSync(index, { force: true });
  }
}

/** A commit of all that the worktree holds, ignored files aside. Its files, index and HEAD stay as they are. */
export async function captureWorktree(repo: Repository, folder: string, state: WorktreeState): Promise<string> {
  if (state.head && state.dirty.length === 0 && !state.merging) return state.head;
  const place = worktreePlace(repo, folder);
  const tree = await withIndex(repo, join(place.gitDir, "index"), async (env) => {
    await unhide(place, env, state.hidden);
    // A file that became a folder is listed as both, and must leave the index before its children enter.
    const paths = [...new Set(state.dirty.filter((path) => !path.endsWith("/")))].sort();
    const update = [
      "-c",
      "core.splitIndex=false",
      "-c",
      "core.safecrlf=false",
      "update-index",
      "--add",
      "--remove",
      "--replace",
      "-z",
      "--stdin",
    ];
    const behindLink = (path: string): boolean => path.includes("/") && isBehindLink(folder, path);
    const gone = paths.filter(behindLink);
    if (gone.length > 0) {
      await git(place, ["update-index", "--force-remove", "-z", "--stdin"], { env, input: rawInput(gone) });
    }
    await git(place, update, { env, input: rawInput(paths.filter((path) => !behindLink(path))) });
    return git(place, ["write-tree"], { env });
  });
  const parents = [state.head, state.merging].filter((parent) => parent !== null);
  return snapshotCommit(repo, { tree, parents, message: "Uncommitted work" });
}

export function rawPath(folder: string, raw: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(raw, "latin1")]);
}

/** The folders above a path, the outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function isBehindLink(folder: string, raw: string): boolean {
  return parentsOf(raw).some((parent) => ifPresent(() => lstatSync(rawPath(folder, parent)))?.isSymbolicLink());
}

/** Refuses a merge in progress whose conflict markers are still in the files. */
export function requireResolved(folder: string, state: WorktreeState): void {
  const marked = state.unmerged.filter((raw) => {
    const stat = ifPresent(() => lstatSync(rawPath(folder, raw)));
    if (!stat?.isFile() || stat.size > 64 * MEBIBYTE) return false;
    return /^(<{7}|>{7}) /m.test(readFileSync(rawPath(folder, raw), "latin1"));
  });
  if (marked.length === 0) return;
  throw new Refusal("conflict", "Conflict markers remain in the worktree.", {
    about: marked.map(readable),
    hint: "Resolve them, then deliver again.",
  });
}

/** Starts merging `theirs` into the worktree, whose content is first committed as `ours`. */
export async function startMerge(repo: Repository, folder: string, ours: string, theirs: string): Promise<void> {
  const place = worktreePlace(repo, folder);
  await git(place, ["reset", "--quiet", "--mixed", "--no-refresh", ours]);
  const args = ["merge", "--no-commit", "--no-ff", "--no-verify-signatures", "--no-rerere-autoupdate", theirs];
  const { code, stderr } = await tryGit(place, args, { env: OWN_IDENTITY });
  if (code > 1) throw gitFault(args, stderr);
}
