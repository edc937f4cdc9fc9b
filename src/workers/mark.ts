// How a `keiyaku` process learns that a worker or a check started it. A mark only ever takes rights away.
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Context, Env } from "../core/context.ts";
import { locate, type Project } from "../store/project.ts";

/** The same whatever the folder or the home. */
export function projectKey(project: Project): string {
  return basename(project.work);
}

/** The variables of the worker or check that this process belongs to, if it is one of the context's own project. */
export function markOf(context: Context): Env | undefined {
  const marks = [context.env, ...ancestors()].filter((env) => env.KEIYAKU_WORKER);
  if (marks.length === 0) return undefined;
  const project = locate(context);
  // A worktree or a scratch is the project's even when its `.git` does not lead back there.
  const keys = [projectKey(project), basename(dirname(dirname(project.root)))];
  return marks.find((env) => (env.KEIYAKU_PROJECT ? keys.includes(env.KEIYAKU_PROJECT) : env === context.env));
}

/** For a verb that may start checks, hooks or workers, which then belong to this project and to no outer one. */
export function inProject(context: Context): Context {
  const { KEIYAKU_WORKER: _worker, KEIYAKU_RELAY: _relay, ...env } = context.env;
  return { ...context, env: { ...env, KEIYAKU_PROJECT: projectKey(locate(context)) } };
}

/** What each ancestor was started with, the nearest first, which no `unset` or `env -i` below it changes. */
function ancestors(): Env[] {
  const found: Env[] = [];
  try {
    for (let pid = process.ppid; pid > 0 && found.length < 256; ) {
      const entries = readFileSync(`/proc/${pid}/environ`, "utf8").matchAll(/(?:^|\0)(KEIYAKU_\w+)=([^\0]*)/g);
      found.push(Object.fromEntries([...entries].map(([, name, value]) => [name, value])));
      const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
      pid = Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[1]);
    }
  } catch {
    // The rest are another user's, or there is no /proc.
  }
  return found;
}
