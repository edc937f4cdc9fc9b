import type { Book } from "./book.ts";
import { formatDuration } from "./duration.ts";

export interface Spend {
  /** Input and output together. */
  tokens: number;
  costUsd: number;
}

export interface Allowance {
  budgetUsd?: number | undefined;
  tokens?: number | undefined;
  forMs?: number | undefined;
}

/** What the calls of one run may use between them. Their supervisors enforce it, so it outlasts the run's process. */
export interface Budget {
  allowance: Allowance;
  /** In milliseconds since 1970. */
  openedAt: number;
  spent: Spend;
}

type BudgetFact = ({ kind: "opened" } & Budget) | ({ kind: "spent" } & Spend);

export const budgets: Book<Budget, BudgetFact> = {
  name: "budget",
  phase: () => "opened",
  fold(budget, fact, id) {
    if (fact.kind === "opened") return { allowance: fact.allowance, openedAt: fact.openedAt, spent: fact.spent };
    if (!budget) throw new Error(`${id} was spent before it was opened.`);
    const { tokens, costUsd } = budget.spent;
    return { ...budget, spent: { tokens: tokens + fact.tokens, costUsd: costUsd + fact.costUsd } };
  },
};

/** Sums of binary fractions fall just short: ten times 0.1 is less than 1. */
const ROUNDING = 1e-9;

/** Why nothing more may be spent, if that is so. */
export function exhaustion({ allowance, openedAt, spent }: Budget, now: number): string | undefined {
  const { budgetUsd = Infinity, tokens = Infinity, forMs = Infinity } = allowance;
  if (spent.costUsd + ROUNDING >= budgetUsd) return `The budget of $${budgetUsd} is spent.`;
  if (spent.tokens >= tokens) return `The budget of ${tokens} tokens is spent.`;
  return now - openedAt >= forMs ? `The time of ${formatDuration(forMs)} is up.` : undefined;
}
