import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { capture } from "../../system/process.ts";
import { ensured } from "../../system/sandbox-paths.ts";
import type { Setting } from "../provider.ts";

/** How a thread uses Codex's own sandbox. It cannot be nested in ours, and a resumed thread forgets it. */
export async function permissions({ confined, unattended, readonly, cwd, env }: Setting): Promise<object> {
  if (readonly && !confined) return { sandbox: "read-only" };
  if (unattended) return { sandbox: "danger-full-access" };

  const { stdout } = await capture(["git", "rev-parse", "--absolute-git-dir"], { cwd, env });
  const own = stdout.toString().trimEnd();
  const linked = basename(dirname(own)) === "worktrees";
  const objects = join(own, "../../objects");
  const temps = ["/tmp", env.TMPDIR || "/tmp"].filter(existsSync).map((folder) => realpathSync(folder));
  // A commit on a detached head needs no ref, hook or configuration, and none of the files that tell git where they are.
  const write = [cwd, ...temps.filter((temp) => !own.startsWith(join(temp, "/"))), ...(linked ? [own, objects] : [])];
  const read = [":root", join(cwd, ".git")];
  if (linked) {
    read.push(join(own, "commondir"), join(own, "gitdir"), ensured(join(own, "config.worktree"), ""));
    read.push(ensured(join(objects, "pack")), ensured(join(objects, "info")));
  }
  const filesystem = Object.fromEntries([
    ...write.map((path) => [path, "write"]),
    ...read.map((path) => [path, "read"]),
  ]);
  const keiyaku = { filesystem, network: { enabled: true } };
  return { permissions: "keiyaku", config: { default_permissions: "keiyaku", permissions: { keiyaku } } };
}
