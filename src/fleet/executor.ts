import type { Contract } from "../core/contract.ts";

/** One attempt at a contract. */
export interface Order {
  contract: Contract;
  worker: string;
  /** Counted from 1, over every run. */
  attempt: number;
  prompt: string;
}

/** How a worker's turn ended. Whether the work is any good is for the judge to say. */
export type Turn =
  | { how: "answered"; answer: string }
  /** The worker crashed or broke off, which costs an attempt. */
  | { how: "failed"; reason: string }
  /** A person ended it, so it is not tried again unasked. */
  | { how: "killed"; reason: string }
  /** Its provider could not serve it, which costs none. */
  | { how: "unavailable"; reason: string };

/** Where workers run. Binding, judging and landing stay with the caller, which trusts nothing that comes back. */
export interface Executor {
  /** Refuses a worker that cannot take orders here, before anything is bound. */
  admit(worker: string): Promise<void>;
  /**
   * Starts from the contract's worktree and leaves the work there.
   * However it settles, also by `signal`, the worker has stopped writing.
   */
  attempt(order: Order, signal: AbortSignal): Promise<Turn>;
}
