import { localName } from "../core/ids.ts";
import type { Project } from "../store/project.ts";
import { stateDir } from "../store/project.ts";
import type { WorkerDefinition } from "./provider.ts";

/** All that a supervisor needs, already checked, so that it reads no settings. It arrives on stdin. */
export interface Order {
  id: string;
  /** With the worker's folder and environment. */
  project: Omit<Project, "signal" | "progress">;
  worker: WorkerDefinition;
  prompt: string;
  call: { title: string; contract: string | null; attempt: number; alias: string | null; readonly: boolean };
}

/** The supervisor holds `lock` from before its call is in the journal until after its ending is. */
export function callFile(project: Project, id: string, name: "lock" | "events.jsonl" | "supervisor.log"): string {
  return stateDir(project, "calls", localName(id), name);
}
