import type { Env } from "../core/context.ts";
import { Refusal } from "../core/refusal.ts";
import { capture, describeExit } from "../system/process.ts";

/** Where git runs. Every folder is given, so git never follows a pointer that a worker could have written. */
export interface GitPlace {
  gitDir: string;
  /** For a linked worktree: the repository's own git directory. */
  commonDir?: string;
  workTree?: string;
  /** The folder to run in when there is no work tree. A Repository has it, and so is a place. */
  root?: string;
  env: Env;
}

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Env;
}

/** Settings that would otherwise run other programs or change a verdict. */
const PINNED = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "merge.renames=true",
  "merge.renameLimit=7000",
  "merge.directoryRenames=conflict",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

const LOCATING =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|GRAFT_FILE|SHALLOW_FILE|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

/** An environment without the variables by which a git hook or alias points git at another repository. */
export function withoutGitPlace(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATING.test(name)));
}

/** Runs git and gives back whatever happened. */
export async function tryGit(
  place: GitPlace,
  args: string[],
  options: GitOptions = {},
): Promise<{ code: number; stdout: Buffer; stderr: string }> {
  const { exit, stdout, stderr } = await capture(["git", ...PINNED, ...args], {
    cwd: place.workTree ?? place.root ?? place.gitDir,
    input: options.input,
    env: {
      ...withoutGitPlace(place.env),
      GIT_DIR: place.gitDir,
      GIT_COMMON_DIR: place.commonDir,
      GIT_WORK_TREE: place.workTree,
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...options.env,
    },
  });
  if (exit.how !== "exited") throw gitFault(args, describeExit(exit));
  return { code: exit.code, stdout, stderr: stderr.trim() };
}

export function gitFault(args: string[], cause: string): Refusal {
  const verb = args.find((word) => !word.startsWith("-") && !word.includes("="));
  return new Refusal("git-failed", `git ${verb} failed: ${cause}`, { kind: "fault" });
}

/** What a git command that must succeed prints, as bytes. */
export async function gitBytes(place: GitPlace, args: string[], options?: GitOptions): Promise<Buffer> {
  const { code, stdout, stderr } = await tryGit(place, args, options);
  if (code !== 0) throw gitFault(args, stderr || `exit ${code}`);
  return stdout;
}

/** The same as text, without the closing newline. */
export async function git(place: GitPlace, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(place, args, options)).toString().replace(/\n$/, "");
}

/** The fields of `-z` output, one character a byte, since a file name need not be UTF-8. */
export function rawFields(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

export function rawInput(fields: string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(""), "latin1");
}

/** A raw field as text to match and show. */
export function readable(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}
