import type { RefusalData } from "../core/refusal.ts";
import type { Job } from "./job.ts";
import type { Need } from "./verdict.ts";

export interface Landed {
  id: string;
  title: string;
  contract: string | null;
  commit: string;
  worker: string;
  attempts: number;
}

export interface Waiting extends Need {
  id: string;
  title: string;
  contract: string | null;
  /** The ref that keeps work that did not land. */
  kept: string | null;
  /** What the last attempt was refused with, such as the end of a check's output. */
  evidence: string | null;
}

export interface RunReport {
  /** In the order of landing. */
  landed: Landed[];
  needsPerson: Waiting[];
  /** Why the run ended early. */
  stopped: RefusalData | null;
  checkRuns: number;
}

export function landedRow({ id, title, contract, worker, attempt }: Job, commit: string): Landed {
  return { id, title, contract, commit, worker, attempts: attempt };
}

export function waitingRow(debt: Pick<Job, "id" | "title"> & Partial<Job>, need: Need): Waiting {
  const { id, title, contract = null, kept = null, failure } = debt;
  const aside = need.cause === "set-aside";
  return { id, title, contract, ...need, kept: aside ? kept : null, evidence: (aside && failure?.evidence) || null };
}
