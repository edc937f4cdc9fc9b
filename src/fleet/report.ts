import type { RefusalData } from "../core/refusal.ts";
import type { Repository } from "../store/project.ts";
import { type Job, recordOf } from "./job.ts";
import type { Cost } from "./record.ts";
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
  /** Debts that were under way when the run stopped. The next run resumes them. */
  unfinished: string[];
  /** Why the run ended early. */
  stopped: RefusalData | null;
  checkRuns: number;
  spent: Cost;
}

export function landedRow({ id, title, contract, worker, attempt }: Job, commit: string): Landed {
  return { id, title, contract, commit, worker, attempts: attempt };
}

export function waitingRow(repo: Repository, debt: Pick<Job, "id" | "title"> & Partial<Job>, need: Need): Waiting {
  const { id, title, contract = null } = debt;
  const { aside, setback } = recordOf(repo, id);
  const evidence = (need.cause === "set-aside" && setback?.evidence) || null;
  return { id, title, contract, ...need, kept: aside?.kept ?? null, evidence };
}
