import type { Purpose, Start } from "../core/call.ts";
import type { Env } from "../core/context.ts";
import { localName } from "../core/ids.ts";
import type { Project } from "../store/project.ts";
import { stateDir } from "../store/project.ts";
import type { Confinement } from "./confinement.ts";
import type { WorkerDefinition } from "./provider.ts";

/** What a supervisor knows of its worker. No request has a say in it. */
export interface Caller {
  call: string;
  contract: string | null;
  worktree: string | null;
  readonly: boolean;
  /** Its deliveries wait for a review unless a check goes from red to green. */
  proofOrReview: boolean;
}

/** All that a supervisor needs, already checked, so that it reads no settings. It arrives on stdin. */
export interface Order {
  id: string;
  /** With the worker's folder and environment. */
  project: Omit<Project, "signal" | "progress">;
  /** The environment of whoever made the call, in which the worker's verbs run. */
  principalEnv: Env;
  caller: Caller;
  worker: WorkerDefinition;
  confinement: Confinement;
  /** Set when the worker runs on another machine: how its stand-in reaches the cluster. */
  remote?: string | undefined;
  /** Set when it is made for another machine: a lock, whose holder the call does not outlive. */
  leash?: string | undefined;
  /** None when the call is resumed, and its messages say what to do. */
  prompt?: string;
  /** The call, perhaps this one, whose conversation goes on. */
  continues: string | undefined;
  /** The last call made for the same key. If there is a later one by now, the supervisor starts nothing. */
  follows: string | undefined;
  call: Purpose &
    Pick<Start, "title" | "contract" | "attempt" | "alias" | "readonly" | "proofOrReview" | "limit" | "inherits">;
}

/** The supervisor holds `lock` from before its call is in the journal until after its ending is. */
export function callFile(
  project: Project,
  id: string,
  name: "lock" | "tell.lock" | "said.json" | "events.jsonl" | "supervisor.log",
): string {
  return stateDir(project, "calls", localName(id), name);
}
