import { budgets, exhaustion } from "../core/budget.ts";
import { type Call, calls, type Fault, tokensOf, type Usage } from "../core/call.ts";
import type { Journal } from "../store/journal.ts";

/** Records what a call has used, against its budget too. */
export function charge(book: Journal, id: string, used: Usage): void {
  book.transaction(() => {
    const before = (book.get(calls, id) as Call).usage;
    const { usage, budget } = book.append(calls, id, { kind: "used", ...used });
    const more = { tokens: tokensOf(usage) - tokensOf(before), costUsd: (usage.costUsd ?? 0) - (before.costUsd ?? 0) };
    if (budget) book.append(budgets, budget, { kind: "spent", ...more });
  });
}

export function priceRemedy(worker: string): string {
  return `Give it a price in USD for a million tokens, such as \`price: { input: 3, output: 15 }\`, in .keiyaku/akumas/${worker}.md`;
}

export function isCapped(book: Journal, { limit, budget }: Call): boolean {
  const allowance = budget ? book.get(budgets, budget)?.allowance : undefined;
  return (limit ?? allowance?.budgetUsd ?? allowance?.tokens) !== undefined;
}

/** Why a call's budget lets it go no further, if that is so. */
export function overBudget(book: Journal, call: Call): Fault | undefined {
  const budget = call.budget ? book.get(budgets, call.budget) : undefined;
  if (!budget) return undefined;
  if (budget.allowance.budgetUsd !== undefined && call.usage.costUsd === null && tokensOf(call.usage) > 0) {
    const message = `It reports no cost, so a budget cannot hold it. ${priceRemedy(call.worker)}`;
    return { kind: "unpriced", message };
  }
  const message = exhaustion(budget, Date.now());
  return message ? { kind: "budget", message } : undefined;
}
