import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { randomHex } from "../core/ids.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { type GitPlace, git, tryGit } from "../git/git.ts";
import { snapshotCommit } from "../git/trees.ts";

/** Every ref that carries code starts with this. */
export const CLUSTER_REFS = "refs/keiyaku/cluster/";
/** The one ref that stays. It holds no code. */
const PROJECT_REF = "refs/keiyaku/project";
/** Local. Tells the remote what we have, so that the next fetch brings only what is new. */
const FETCHED_REF = "refs/keiyaku/fetched";

const PUSH = ["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
const TRIES = 3;

/** The remote as git should get it from any folder. */
export function remoteFrom(cwd: string, given: string | undefined): string {
  if (!given) throw usage("Give the git remote that every machine can push to with --remote GIT_URL.");
  if (/^(-|(ext|fd)::)|\p{Cc}/iu.test(given)) {
    throw usage("--remote must be a git URL, a path or a remote's name. It cannot start with - or ext::.");
  }
  return existsSync(resolve(cwd, given)) ? resolve(cwd, given) : given;
}

/** Text without the user and password of any URL in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/\S*@/g, "://");
}

async function exchange(place: GitPlace, command: string[], remote: string, refs: string[]): Promise<string> {
  const args = ["-c", "protocol.ext.allow=never", ...command, "--", remote, ...refs];
  for (let tried = 1; ; tried++) {
    const { code, stdout, stderr } = await tryGit(place, args);
    if (code === 0) return stdout.toString();
    if (tried === TRIES) {
      const message = withoutCredentials(`The git remote ${remote} failed: ${stderr}`);
      throw new Refusal("remote-failed", message, { kind: "fault" });
    }
    // Another machine may hold the remote's lock on its refs.
    await sleep(tried * (100 + Math.random() * 200));
  }
}

/** Refs come in payloads too, so none may reach a branch or be read as a refspec. */
function ours(ref: string): string {
  if (ref.startsWith(CLUSTER_REFS) && /^[\w./-]+$/.test(ref) && !ref.includes("..")) return ref;
  throw new Refusal("foreign-ref", `${ref} is not a ref under ${CLUSTER_REFS}.`, { kind: "fault" });
}

/** Points `ref`, a full name under `CLUSTER_REFS`, at `commit` on the remote. */
export async function pushCommit(place: GitPlace, remote: string, commit: string, ref: string): Promise<void> {
  await exchange(place, PUSH, remote, [`+${commit}:${ours(ref)}`]);
}

/** Fetches and checks the objects of the remote's `ref`, and gives its commit. */
export async function fetchCommit(place: GitPlace, remote: string, ref: string): Promise<string> {
  const local = `${FETCHED_REF}-${randomHex(16)}`;
  await exchange(place, ["-c", "fetch.fsckObjects=true", ...FETCH], remote, [`+${ours(ref)}:${local}`]);
  try {
    const commit = await git(place, ["rev-parse", "--verify", `${local}^{commit}`]);
    await tryGit(place, ["update-ref", FETCHED_REF, commit]);
    return commit;
  } finally {
    await tryGit(place, ["update-ref", "-d", local]);
  }
}

/** Brings the remote's default branch into `ref`, if it has one. */
export async function fetchHead(place: GitPlace, remote: string, ref: string): Promise<boolean> {
  if (!(await advertised(place, remote, "HEAD")).has("HEAD")) return false;
  await exchange(place, FETCH, remote, [`+HEAD:${ref}`]);
  return true;
}

async function advertised(place: GitPlace, remote: string, pattern: string): Promise<Map<string, string>> {
  const lines = (await exchange(place, ["ls-remote"], remote, [pattern])).split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
}

/** The remote's refs that start with `prefix`. */
export async function listRefs(place: GitPlace, remote: string, prefix: string): Promise<string[]> {
  return [...(await advertised(place, remote, `${ours(prefix)}*`)).keys()].filter((ref) => ref.startsWith(prefix));
}

/** Deletes refs from the remote. One that is already gone is no fault. */
export async function dropRefs(place: GitPlace, remote: string, refs: string[]): Promise<void> {
  const deletions = refs.map((ref) => `:${ours(ref)}`);
  while (deletions.length > 0) await exchange(place, PUSH, remote, deletions.splice(0, 500));
}

/**
 * Names the project by a mark on its remote, which the first to come leaves there. A URL has many spellings, and a
 * root commit is shared by forks and missing from shallow clones.
 */
export async function projectId(place: GitPlace, remote: string): Promise<string> {
  const read = async (): Promise<string | undefined> =>
    (await advertised(place, remote, PROJECT_REF)).get(PROJECT_REF)?.slice(0, 16);
  const known = await read();
  if (known) return known;
  const tree = await git(place, ["mktree"], { input: "" });
  const mark = await snapshotCommit(place, { tree, parents: [], message: `Keiyaku project ${randomHex(16)}` });
  try {
    await exchange(place, [...PUSH, `--force-with-lease=${PROJECT_REF}:`], remote, [`${mark}:${PROJECT_REF}`]);
    return mark.slice(0, 16);
  } catch (error) {
    return (await read()) ?? Promise.reject(error);
  }
}
