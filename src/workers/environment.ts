import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../core/context.ts";
import type { Contract } from "../core/contract.ts";
import { type Project, workDir } from "../store/project.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { ownCommand } from "../system/launchers.ts";
import { projectKey } from "./mark.ts";

/** Set inside git hooks and aliases, where they would point a worker's git at the caller's checkout. */
const GIT_PLACES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

/** What a call needs of its contract. */
export type Workplace = Pick<Contract, "debt" | "port" | "worktree"> & { id: string | undefined };

export function workerEnv(
  project: Project,
  call: { id: string; cwd: string; contract: Workplace | undefined; attempt: number; readonly: boolean },
): Env {
  return {
    ...Object.fromEntries(Object.entries(project.env).filter(([name]) => !GIT_PLACES.test(name))),
    // Some agents trust this over their real folder.
    PWD: call.cwd,
    PATH: [launcherFolder(project), project.env.PATH ?? "/usr/bin:/bin"].join(delimiter),
    KEIYAKU_PROJECT: projectKey(project),
    KEIYAKU_HOME: project.home,
    KEIYAKU_WORKER: call.id,
    KEIYAKU_CONTRACT: call.contract?.id,
    KEIYAKU_DEBT: call.contract?.debt ?? undefined,
    KEIYAKU_ATTEMPT: String(call.attempt),
    KEIYAKU_PORT: call.contract?.port.toString(),
    KEIYAKU_READONLY: call.readonly ? "1" : undefined,
  };
}

/** A folder whose `keiyaku` is this very program, which npx or a local install leaves off the PATH. */
function launcherFolder(project: Project): string {
  const folder = workDir(project, "bin");
  const script = `#!/bin/sh\nexec ${ownCommand("keiyaku")} "$@"\n`;
  const path = join(folder, "keiyaku");
  if (readText(path) !== script) writeAtomic(path, script);
  chmodSync(path, 0o755);
  return folder;
}
