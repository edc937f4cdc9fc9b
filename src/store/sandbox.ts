import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Settings } from "../core/settings.ts";
import { isInside, namesIn, readText } from "../system/files.ts";
import { cacheRules, ensured, programRules, rules, secretRules, tempRules } from "../system/sandbox-paths.ts";
import type { Policy, Rule } from "../system/sandbox-policy.ts";
import { type Project, userHome } from "./project.ts";

/** Where a confined program works. Only with `commit` may it add objects to the repository. */
export interface Berth {
  folder: string;
  may: "read" | "write" | "commit";
}

/** The policy for a program of this project, under the `sandbox` settings. */
export function policyFor(project: Project, settings: Settings["sandbox"], berth: Berth): Policy {
  const { env, root } = project;
  const home = userHome(project);
  const expand = (path: string): string =>
    resolve(
      root,
      path.replace(/^~(?=\/|$)/, () => home),
    );
  const outside = (folders: string[]) => (rule: Rule) => !folders.some((folder) => isInside(rule.path, folder));
  const hidden = rules("hide", (settings?.hide ?? []).map(expand));
  const granted = rules(
    "write",
    (settings?.write ?? []).map((path) => (path.endsWith("/") ? ensured(expand(path)) : expand(path))),
  );
  const guarded = [root, project.home, berth.folder];
  const ordinary = [
    ...rules("read", [home, env.XDG_CONFIG_HOME, env.GIT_CONFIG_GLOBAL, join(home, ".gitconfig")]),
    ...[...tempRules(env), ...cacheRules(env, home)].filter(outside(guarded)),
    ...programRules(env).filter((rule) => outside(guarded)(rule) && !["/tmp", env.TMPDIR].includes(rule.path)),
  ];
  const secrets = secretRules(env, home).filter(({ path }) => !isInside(berth.folder, path));
  const unseen = [...hidden, ...secrets].map(({ path }) => path);
  return [
    ...ordinary.filter(outside(unseen)),
    ...rules("read", [...guarded, project.gitDir, join(root, ".keiyaku"), ...linkedCheckouts(project)]),
    ...secrets,
    ...(berth.may === "read" ? granted.filter(outside([root, berth.folder])) : granted),
    ...(berth.may === "read" ? [] : [...rules("write", [berth.folder]), ...gitRules(project, berth)]),
    ...hidden,
  ];
}

/** The user's own further worktrees, which may lie in temp. */
function linkedCheckouts({ gitDir, work }: Project): string[] {
  if (!gitDir) return [];
  const ours = new Set(namesIn(join(work, "worktrees")));
  return namesIn(join(gitDir, "worktrees")).flatMap((name) => {
    const own = join(gitDir, "worktrees", name);
    const pointer = ours.has(name) ? undefined : readText(join(own, "gitdir"));
    return pointer ? [dirname(resolve(own, pointer.trimEnd()))] : [];
  });
}

/** A scratch is a repository of its own. A worktree needs parts of the user's, but none that tells git what to run. */
function gitRules({ gitDir, work }: Project, { folder, may }: Berth): Rule[] {
  if (!gitDir || !isInside(folder, join(work, "worktrees"))) return [];
  const own = join(gitDir, "worktrees", basename(folder));
  if (!existsSync(own)) return [];
  const pointers = [join(folder, ".git"), join(own, "commondir"), join(own, "gitdir")];
  const objects = join(gitDir, "objects");
  return [
    ...rules("write", [own, ensured(join(gitDir, "lfs")), may === "commit" ? objects : undefined]),
    ...rules("read", [...pointers, ensured(join(own, "config.worktree"), "")]),
    ...rules("read", [ensured(join(objects, "pack")), ensured(join(objects, "info"))]),
  ];
}
