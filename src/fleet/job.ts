import { type Contract, contracts } from "../core/contract.ts";
import { blankRecord, type DebtRecord, debtRecords } from "../core/debt-record.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import type { Release } from "../system/lock.ts";
import type { Executor } from "./executor.ts";
import type { MeteredExecutor } from "./metered.ts";
import type { Ground } from "./picker.ts";
import type { Plan } from "./plan.ts";
import type { Need } from "./verdict.ts";

/** What every step of a run shares. */
export interface Fleet {
  repo: Repository;
  plan: Plan;
  executor: Executor & Partial<MeteredExecutor>;
}

/** A debt that a run has taken. All that a later run needs to carry it on is in the journal, not here. */
export interface Job extends Ground {
  id: string;
  title: string;
  /** Lets other runs take the debt. */
  release: Release;
  /** The live contract. Null before the first attempt and after a clean start was called for. */
  contract: string | null;
  worker: string;
  attempt: number;
  /** Its author gave it no Region. */
  bare?: boolean;
  /** The planner's terms. */
  terms?: { document: string; plannedChecks: string[] };
  /** The target is red, so it is worked on only if a check of its own is red there too. */
  onTrial?: boolean;
  /** The worker's last answer. */
  said?: string;
  /** What a person is told if the reviewer cannot decide on the Rewrites that the delivery needs. */
  wantsRewrites?: Need | undefined;
  /** How often the delivery in hand was sent for review. */
  reviews: number;
}

/** The stages that take a slot. Each has as many slots as the run has jobs. */
export type Lane = "work" | "check" | "review";

/** Where a job goes next. */
export type Step =
  | { next: Lane }
  | { next: "train" }
  /** The run stopped, or someone else took or closed the debt. */
  | { next: "leave" }
  /** It must wait until the target is green. */
  | { next: "defer" }
  | { next: "landed"; commit: string }
  | { next: "person"; need: Need }
  /** Its red target may yet be fixed by another delivery. */
  | { next: "hold"; need: Need };

export function recordOf(repo: Repository, debt: string): DebtRecord {
  return journal(repo).get(debtRecords, debt) ?? blankRecord(debt);
}

export function contractOf(repo: Repository, job: Job): Contract | undefined {
  return job.contract === null ? undefined : journal(repo).get(contracts, job.contract);
}

const EVENTS = {
  planning: ["·", "planning"],
  working: ["·", "working"],
  delivered: ["·", "checking"],
  reviewing: ["·", "reviewing"],
  landing: ["·", "landing"],
  failed: ["✗", "failed"],
  landed: ["✓", "landed"],
  waiting: ["⧗", "waiting"],
};

export function announce({ repo }: Fleet, job: Job, event: keyof typeof EVENTS, text: string): void {
  const { id: debt, title, contract, worker, attempt } = job;
  const [mark, stage] = EVENTS[event];
  repo.progress({ event, message: `${mark} ${debt}  ${text}`, debt, title, contract, worker, attempt, stage });
}
