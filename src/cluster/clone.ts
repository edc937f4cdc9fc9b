import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../core/context.ts";
import { digest } from "../core/digest.ts";
import { git } from "../git/git.ts";
import { locate, type Repository, repository } from "../store/project.ts";
import { withLock } from "../system/lock.ts";
import { fetchHead, withoutCredentials } from "./transport.ts";

const HEAD_REF = "refs/remotes/cluster/head";

/** The clone that the command was typed in, or else our own, brought up to the remote's default branch. */
export async function cloneFor(context: Context, remote: string): Promise<Repository> {
  const project = locate(context);
  if (project.gitDir) return repository(project);
  const root = join(project.home, "clones", digest(withoutCredentials(remote)));
  const place = { gitDir: join(root, ".git"), workTree: root, env: context.env };
  mkdirSync(root, { recursive: true, mode: 0o700 });
  await withLock(`${root}.lock`, context.signal, async () => {
    rmSync(join(place.gitDir, "index.lock"), { force: true });
    // `git clone` would store the URL, and with it any password.
    await git(place, ["init", "--quiet"]);
    if (await fetchHead(place, remote, HEAD_REF)) await git(place, ["reset", "--quiet", "--hard", HEAD_REF]);
  });
  return repository(locate({ ...context, cwd: root, env: { ...context.env, KEIYAKU_HOME: project.home } }));
}
