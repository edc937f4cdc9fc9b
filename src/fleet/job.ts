import type { Repository } from "../store/project.ts";
import type { Release } from "../system/lock.ts";
import type { Executor } from "./executor.ts";
import type { Ground } from "./picker.ts";
import type { Plan } from "./plan.ts";
import type { Failure, Need } from "./verdict.ts";

/** What every step of a run shares. */
export interface Fleet {
  repo: Repository;
  plan: Plan;
  executor: Executor;
}

/** A debt that a run has taken, from its first attempt until it lands or needs a person. */
export interface Job extends Ground {
  id: string;
  title: string;
  /** Lets other runs take the debt. */
  release: Release;
  /** The live contract. Null before the first attempt and after a clean start was called for. */
  contract: string | null;
  worker: string;
  attempt: number;
  failure: Failure | null;
  /** The ref that keeps the newest work that was given up. */
  kept: string | null;
}

/** Where a job goes next. */
export type Step =
  | { next: "train" }
  | { next: "retry" }
  /** The run stopped, or someone else took or closed the debt. */
  | { next: "leave" }
  | { next: "landed"; commit: string }
  | { next: "person"; need: Need }
  /** Its red target may yet be fixed by another delivery. */
  | { next: "hold"; need: Need; checks: string[] };

const MARKS = { working: "·", delivered: "·", failed: "✗", landed: "✓", waiting: "⧗" };

export function announce({ repo }: Fleet, job: Job, event: keyof typeof MARKS, text: string): void {
  const { id: debt, contract, worker, attempt } = job;
  repo.progress({ event, message: `${MARKS[event]} ${debt}  ${text}`, debt, contract, worker, attempt });
}
