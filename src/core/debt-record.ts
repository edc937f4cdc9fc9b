import type { Book } from "./book.ts";

export type DebtFact =
  | { kind: "settled"; contract: string; commit: string }
  /** A person reopened or released the debt, which starts its record afresh. */
  | { kind: "reopened" }
  | { kind: "attempt-failed"; contract: string; worker: string; reason: string }
  | { kind: "set-aside"; reason: string; kept: string | null };

/** What the journal knows of a debt. It outlives a stash or branch switch that reverts the debt's file. */
export interface DebtRecord {
  id: string;
  settled: { contract: string; commit: string; at: string } | null;
  failures: number;
  /** Why `run` no longer picks it, and the ref that keeps its work. */
  aside: { reason: string; kept: string | null; at: string } | null;
}

export const debtRecords: Book<DebtRecord, DebtFact> = {
  name: "debt",
  phase: (record) => (record.settled ? "settled" : record.aside ? "aside" : "open"),
  fold(state, fact, id) {
    const fresh: DebtRecord = { id, settled: null, failures: 0, aside: null };
    const record = state ?? fresh;
    switch (fact.kind) {
      case "settled":
        return { ...record, aside: null, settled: { contract: fact.contract, commit: fact.commit, at: fact.at } };
      case "reopened":
        return fresh;
      case "attempt-failed":
        return { ...record, failures: record.failures + 1 };
      case "set-aside":
        return { ...record, aside: { reason: fact.reason, kept: fact.kept, at: fact.at } };
    }
  },
};
