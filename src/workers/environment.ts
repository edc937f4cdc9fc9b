import type { Env } from "../core/context.ts";
import type { Contract } from "../core/contract.ts";
import type { Project } from "../store/project.ts";

/** Set inside git hooks and aliases, where they would point a worker's git at the caller's checkout. */
const GIT_PLACES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

export function workerEnv(
  project: Project,
  call: { id: string; cwd: string; contract: Contract | undefined; attempt: number; readonly: boolean },
): Env {
  return {
    ...Object.fromEntries(Object.entries(project.env).filter(([name]) => !GIT_PLACES.test(name))),
    // Some agents trust this over their real folder.
    PWD: call.cwd,
    KEIYAKU_HOME: project.home,
    KEIYAKU_WORKER: call.id,
    KEIYAKU_CONTRACT: call.contract?.id,
    KEIYAKU_DEBT: call.contract?.debt ?? undefined,
    KEIYAKU_ATTEMPT: String(call.attempt),
    KEIYAKU_PORT: call.contract?.port.toString(),
    KEIYAKU_READONLY: call.readonly ? "1" : undefined,
  };
}
