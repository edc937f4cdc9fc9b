import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Context } from "../core/context.ts";
import { slug } from "../core/ids.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { ifPresent, isInside, readJson, readText, writeAtomic } from "../system/files.ts";

/** A context and the project that its folder belongs to. Finding it starts no process. */
export interface Project extends Context {
  /** The primary checkout, or outside git the folder that holds `.keiyaku`. */
  root: string;
  /** Git's common directory. Undefined outside git. */
  gitDir: string | undefined;
  /** The git directory of the user's checkout that the command was typed in. */
  checkoutGitDir: string | undefined;
  /** Holds the journal, indexes, locks and logs. Created by `stateDir`. */
  state: string;
  /** `KEIYAKU_HOME`. */
  home: string;
  /** This project's folder under the home, for worktrees and scratches. Created by `workDir`. */
  work: string;
  /** The contract whose worktree the command was typed in. */
  here: string | undefined;
}

type Origin = Pick<Project, "root" | "gitDir" | "checkoutGitDir">;

export function userHome(context: Context): string {
  return context.env.HOME ?? context.env.USERPROFILE ?? process.getBuiltinModule("node:os").homedir();
}

export function locate(context: Context): Project {
  const cwd = ifPresent(() => realpathSync.native(context.cwd));
  if (!cwd) throw usage(`There is no folder ${context.cwd}.`);
  const home = realPath(resolve(cwd, context.env.KEIYAKU_HOME || join(userHome(context), ".keiyaku")));
  const projects = join(home, "projects");
  // A worker can rewrite the `.git` pointer of its worktree, so there the way back is read from outside it.
  const [folder, area, name] = isInside(cwd, projects) ? relative(projects, cwd).split(sep) : [];
  const recorded =
    folder && area === "worktrees" ? (readJson(join(projects, folder, "origin.json")) as Origin) : undefined;
  const origin = recorded ?? findOrigin(cwd, home);
  return {
    ...context,
    ...origin,
    cwd,
    home,
    state: origin.gitDir ? join(origin.gitDir, "keiyaku") : join(origin.root, ".keiyaku", "state"),
    work: join(projects, `${slug(basename(origin.root))}-${pathHash(origin.gitDir ?? origin.root)}`),
    here: recorded && name ? `kei/${name}` : undefined,
  };
}

function findOrigin(cwd: string, home: string): Origin {
  let ledger: string | undefined;
  for (let folder = cwd; ; folder = dirname(folder)) {
    const dotGit = statSync(join(folder, ".git"), { throwIfNoEntry: false });
    if (dotGit) return gitOrigin(folder, dotGit.isDirectory());
    const marker = join(folder, ".keiyaku");
    if (marker !== home && existsSync(marker)) ledger ??= folder;
    if (dirname(folder) === folder) return { root: ledger ?? cwd, gitDir: undefined, checkoutGitDir: undefined };
  }
}

function gitOrigin(checkout: string, isDirectory: boolean): Origin {
  const dotGit = join(checkout, ".git");
  const pointer = isDirectory ? dotGit : (readText(dotGit) ?? "").replace(/^gitdir: /, "").trimEnd();
  const checkoutGitDir = realPath(resolve(checkout, pointer));
  const common = readText(join(checkoutGitDir, "commondir"))?.trimEnd();
  const gitDir = common ? realPath(resolve(checkoutGitDir, common)) : checkoutGitDir;
  // A bare repository has no primary checkout, so each of its worktrees stands for one.
  return { root: common && basename(gitDir) === ".git" ? dirname(gitDir) : checkout, gitDir, checkoutGitDir };
}

/** Resolves links in as much of the path as exists. */
function realPath(path: string): string {
  return ifPresent(() => realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path));
}

/** FNV-1a, which tells one user's projects apart without the start-up cost of `node:crypto`. */
function pathHash(path: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < path.length; index++) hash = Math.imul(hash ^ path.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** A project inside git. */
export interface Repository extends Project {
  gitDir: string;
  checkoutGitDir: string;
}

export function repository(project: Project): Repository {
  if (project.gitDir) return project as Repository;
  throw new Refusal("not-a-repository", `${project.cwd} is not in a git repository, which contracts need.`, {
    hint: "git init",
  });
}

/** A path under the project's state folder, which this creates. */
export function stateDir(project: Project, ...parts: string[]): string {
  if (mkdirSync(project.state, { recursive: true }) && !project.gitDir) {
    writeFileSync(join(project.state, ".gitignore"), "*\n");
  }
  return join(project.state, ...parts);
}

export function lockPath(project: Project, name: string): string {
  return stateDir(project, "locks", name);
}

/** A path under the project's folder in `KEIYAKU_HOME`, which this creates. */
export function workDir(project: Project, ...parts: string[]): string {
  const origin = join(project.work, "origin.json");
  if (!existsSync(origin)) {
    mkdirSync(project.work, { recursive: true, mode: 0o700 });
    writeAtomic(origin, JSON.stringify({ root: project.root, gitDir: project.gitDir, checkoutGitDir: project.gitDir }));
  }
  return join(project.work, ...parts);
}
