import type { Book } from "./book.ts";
import type { Plea } from "./plea.ts";

export type FailureKind = "empty-change" | "outside-region" | "conflict" | "check" | "review" | "crash";

/** Why work went back to a worker. */
export interface Setback {
  contract: string;
  worker: string;
  /** One line, for the report. */
  reason: string;
  /** Absent from older facts, as are the two below. */
  cause?: FailureKind;
  /** The worker answered as if it were done. */
  claimed?: boolean;
  /** All that the next attempt is told. */
  evidence?: string;
}

export type DebtFact =
  | { kind: "settled"; contract: string; commit: string }
  /** A person reopened or released the debt, which clears what was held against it. */
  | { kind: "reopened" }
  | { kind: "started"; contract: string; worker: string }
  /** The worker's turn is over and its work is delivered. */
  | { kind: "offered"; contract: string }
  | ({ kind: "attempt-failed" } & Setback)
  /** A conflict that costs no attempt. */
  | ({ kind: "handed-back" } & Setback)
  | { kind: "pleaded"; contract: string; worker: string; plea: Plea }
  | { kind: "answered"; answer: string }
  | { kind: "set-aside"; reason: string; kept: string | null };

/** What the journal knows of a debt. It outlives a stash or branch switch that reverts the debt's file. */
export interface DebtRecord {
  id: string;
  settled: { contract: string; commit: string; at: string } | null;
  failures: number;
  /** Why `run` no longer picks it, and the ref that keeps its work. */
  aside: { reason: string; kept: string | null; at: string } | null;
  /** Rises whenever a worker must be called anew, so that within a round a call is paid for once. */
  round?: number;
  /** This round's call. */
  turn?: { contract: string; worker: string; offered: boolean } | undefined;
  setback?: Setback | undefined;
  /** The newest contract that a worker left changes in, and that did not land. */
  worked?: string | undefined;
  handedBack?: boolean;
  /** What a worker said that no person has answered. */
  plea?: (Plea & { contract: string; worker: string }) | undefined;
  answers?: { plea: Plea; answer: string }[] | undefined;
}

export const blankRecord = (id: string): DebtRecord => ({ id, settled: null, failures: 0, aside: null });

export const debtRecords: Book<DebtRecord, DebtFact> = {
  name: "debt",
  phase: (record) => (record.settled ? "settled" : record.aside ? "aside" : "open"),
  fold(state, fact, id) {
    const record = state ?? blankRecord(id);
    const { failures, turn, plea, answers, worked } = record;
    const round = (record.round ?? 0) + 1;
    switch (fact.kind) {
      case "settled":
        return { ...blankRecord(id), failures, settled: { contract: fact.contract, commit: fact.commit, at: fact.at } };
      case "reopened":
        // A live contract's call is still the same call.
        if (!record.aside && !record.settled) return { ...record, failures: 0, handedBack: false };
        return { ...blankRecord(id), round, answers, worked };
      case "started":
        return { ...record, plea: undefined, turn: { contract: fact.contract, worker: fact.worker, offered: false } };
      case "offered":
        return { ...record, turn: turn && { ...turn, offered: true } };
      case "attempt-failed":
      case "handed-back": {
        const { kind, seq: _seq, at: _at, ...setback } = fact;
        const cost = kind === "handed-back" ? { handedBack: true } : { failures: failures + 1 };
        const newest = fact.cause === "empty-change" ? worked : fact.contract;
        return { ...record, ...cost, round, turn: undefined, setback, worked: newest };
      }
      case "pleaded": {
        const { contract, worker } = fact;
        return { ...record, round, turn: undefined, plea: { ...fact.plea, contract, worker }, worked: contract };
      }
      case "answered": {
        if (!plea) return record;
        const all = [...(answers ?? []), { plea: { kind: plea.kind, text: plea.text }, answer: fact.answer }];
        return { ...record, round, aside: null, plea: undefined, answers: all };
      }
      case "set-aside":
        return { ...record, turn: undefined, aside: { reason: fact.reason, kept: fact.kept, at: fact.at } };
    }
  },
};
