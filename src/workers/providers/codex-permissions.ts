import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { capture } from "../../system/process.ts";
import type { Setting } from "../provider.ts";

/** How a thread uses Codex's own sandbox. It cannot be nested in ours, and a resumed thread forgets it. */
export async function permissions({ confined, unattended, readonly, cwd, env }: Setting): Promise<object> {
  if (readonly && !confined) return { sandbox: "read-only" };
  if (unattended) return { sandbox: "danger-full-access" };

  const { stdout } = await capture(["git", "rev-parse", "--absolute-git-dir"], { cwd, env });
  const own = stdout.toString().trimEnd();
  const linked = basename(dirname(own)) === "worktrees";
  const holdsRepository = (folder: string): boolean => own.startsWith(join(realpathSync(folder), "/"));
  const workspace = {
    // A commit on a detached head needs only these, which leaves refs, hooks, configuration and the journal out.
    writable_roots: linked ? [own, join(own, "../../objects")] : [],
    network_access: true,
    exclude_slash_tmp: holdsRepository("/tmp"),
    exclude_tmpdir_env_var: holdsRepository(env.TMPDIR || "/tmp"),
  };
  return { sandbox: "workspace-write", config: { sandbox_workspace_write: workspace } };
}
