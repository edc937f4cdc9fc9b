import type { Contract } from "../core/contract.ts";
import type { Project } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import type { WorkerDefinition } from "./provider.ts";

/** How a call's programs are held. It travels to the supervisor as JSON. */
export interface Confinement {
  /** They run in our sandbox. */
  confined: boolean;
  /** They are confined, or the user turned the sandbox off. */
  unattended: boolean;
}

export function confinementFor(
  project: Project,
  _call: { worker: WorkerDefinition; contract: Contract | undefined; readonly: boolean; cwd: string },
): Confinement {
  return { confined: false, unattended: readSettings(project).sandbox?.mode === "off" };
}
