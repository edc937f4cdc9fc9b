import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Env } from "../core/context.ts";
import { withoutGitPlace } from "../git/git.ts";
import type { Repository } from "../store/project.ts";
import { isInside, readText } from "../system/files.ts";
import { pythonGuard } from "./setup-python.ts";

/** Variables that tie a program to the package script or test run that started us. */
const INHERITED = /^(npm_(package_.*|lifecycle_.*|config_local_prefix)|INIT_CWD|OLDPWD|NODE_TEST_CONTEXT)$/;

/** The user's checkouts: the primary one, and the linked one that the command was typed in. */
function checkoutsOf(repo: Repository): string[] {
  const linked = readText(join(repo.checkoutGitDir, "gitdir"))?.trimEnd();
  return linked ? [dirname(resolve(repo.checkoutGitDir, linked)), repo.root] : [repo.root];
}

/**
 * The environment of a hook or a check in `folder`. Search paths into another checkout lead into `folder` instead.
 * A check may still use the tools in a virtual environment of the user's; a hook may not, since it would install there.
 */
export function environmentFor(repo: Repository, folder: string, port: number, role: "hook" | "check"): Env {
  const checkouts = checkoutsOf(repo);
  const worktrees = join(repo.work, "worktrees");
  const move = (entry: string): string[] => {
    if (!isAbsolute(entry)) return [entry];
    const path = existsSync(entry) ? realpathSync.native(entry) : resolve(entry);
    if (isInside(path, worktrees)) return [join(folder, ...relative(worktrees, path).split(sep).slice(1))];
    const checkout = checkouts.find((root) => isInside(path, root));
    if (!checkout) return [entry];
    const moved = join(folder, relative(checkout, path));
    return role === "check" && existsSync(join(path, "..", "pyvenv.cfg")) ? [moved, entry] : [moved];
  };
  const moveAll = (list: string | undefined): string | undefined =>
    list?.split(delimiter).flatMap(move).join(delimiter);
  const python = pythonGuard(repo, folder, checkouts);
  const virtual = repo.env.VIRTUAL_ENV && move(repo.env.VIRTUAL_ENV)[0];
  return {
    ...Object.fromEntries(Object.entries(withoutGitPlace(repo.env)).filter(([name]) => !INHERITED.test(name))),
    PWD: folder,
    PATH: moveAll(repo.env.PATH),
    NODE_PATH: moveAll(repo.env.NODE_PATH),
    PYTHONPATH: [python.path, moveAll(repo.env.PYTHONPATH)].filter(Boolean).join(delimiter),
    VIRTUAL_ENV: virtual && existsSync(virtual) ? virtual : undefined,
    KEIYAKU_PYTHON: python.value,
    KEIYAKU_PORT: String(port),
    KEIYAKU_WORKER: "check",
  };
}
