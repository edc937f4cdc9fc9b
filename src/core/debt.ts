export const DEBT_STATES = ["open", "done", "drop"] as const;

/** What a debt's front matter says, with defaults for what it leaves out. */
export interface DebtFields {
  title: string;
  state: (typeof DEBT_STATES)[number];
  /** From 0, the most urgent, to 3. */
  priority: number;
  needs: string[];
  parent: string | null;
  supersedes: string[];
  relates: string[];
  note: string;
  kind: string;
  impact: number;
  effort: number;
  risk: number;
  infoGain: number;
  /** The call of the worker that added it, until someone accepts it. */
  proposedBy: string | null;
  /** Where it was imported from, as `<format>:<backlog>#<id>`. */
  source: string | null;
  createdAt: string | null;
  updatedAt: string | null;
}

/** A debt without its body, which is all that lists and ranking need. */
export interface DebtHead extends DebtFields {
  id: string;
}

export interface Debt extends DebtHead {
  body: string;
  path: string;
}

/** A file in the ledger that cannot be read as a debt. `problem` names the file and, where known, the line. */
export interface BrokenDebt {
  id: string;
  problem: string;
}

export const LEAST_URGENT = 3;

/** The largest impact, effort, risk or information gain. */
export const MEASURE_LIMIT = 1_000_000;

export function blankDebt(title: string): DebtFields {
  return {
    title,
    state: "open",
    priority: 2,
    needs: [],
    parent: null,
    supersedes: [],
    relates: [],
    note: "",
    kind: "feature",
    impact: 1,
    effort: 1,
    risk: 1,
    infoGain: 0,
    proposedBy: null,
    source: null,
    createdAt: null,
    updatedAt: null,
  };
}

export const PRIORITY_FORM = "from 0, the most urgent, to 3";

/** Reads `1` and `P1` alike. */
export function parsePriority(text: string): number | undefined {
  const digit = /^p?([0-3])$/i.exec(text.trim())?.[1];
  return digit === undefined ? undefined : Number(digit);
}
