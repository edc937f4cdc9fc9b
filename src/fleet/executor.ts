import type { Checker } from "../contracts/check-run.ts";
import type { Role } from "../core/call.ts";
import type { Contract } from "../core/contract.ts";

export type { Role };

/** One turn of a worker. Reviews and plans are read-only. */
export interface Order {
  /** Names the order over every run. Giving it again adopts, resumes or recalls its call, and pays for nothing twice. */
  key: string;
  role: Role;
  worker: string;
  prompt: string;
  debt: string | null;
  /** A plan has none. */
  contract: Contract | null;
  /** Counted from 1, over every run. */
  attempt: number;
  /** Continues the worker's earlier session on this contract, if it has one. */
  resume?: boolean | undefined;
  /** The entry of the journal's budgets that pays for it. The metered executor sets this. */
  budget?: string | undefined;
}

/** How a worker's turn ended. Whether the work is any good is for the judge to say. */
export type Turn =
  | { how: "answered"; answer: string }
  /** The worker crashed, stalled or ran out of time, which costs an attempt. */
  | { how: "failed"; reason: string }
  /** A person ended it, so it is not tried again unasked. */
  | { how: "killed"; reason: string }
  /** Its provider could not serve it, which costs none. The metered executor waits out a fault that is `passing`. */
  | { how: "unavailable"; reason: string; passing?: { retryAfterMs: number | undefined } }
  /** The run's budget is used up, which costs none. The same order goes on under a later budget. */
  | { how: "exhausted"; reason: string };

/** Where workers and checks run. Binding, judging and landing stay with the caller, which trusts nothing that comes back. */
export interface Executor {
  /** Refuses a worker that cannot take such orders here, before anything is bound. */
  admit(worker: string, role: Role): Promise<void>;
  /**
   * Starts from the contract's worktree and leaves the work there. It rejects with the reason of `signal`.
   * However it settles, the worker has stopped writing.
   */
  attempt(order: Order, signal: AbortSignal): Promise<Turn>;
  /** Runs one check, and ends it on the signal of the repository that it is given. */
  check: Checker;
}
