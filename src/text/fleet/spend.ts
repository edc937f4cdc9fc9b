import type { Spend } from "../../core/budget.ts";
import type { Cost } from "../../fleet/record.ts";

type Spent = Pick<Cost, "tokens" | "costUsd"> & Partial<Cost>;

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function costText({ costUsd, knownCostUsd }: Spent): string {
  if (costUsd !== null) return dollars(costUsd);
  return knownCostUsd ? `unknown, over ${dollars(knownCostUsd)}` : "unknown";
}

export function tokensText({ tokens, costUsd }: Spent): string {
  if (tokens === 0 && costUsd === null) return "unknown";
  if (tokens < 10_000) return `${tokens}`;
  return tokens < 999_500 ? `${Math.round(tokens / 1e3)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}

export function spentText(spent: Spent): string {
  const cost = spent.costUsd === null ? `cost ${costText(spent)}` : costText(spent);
  return spent.tokens > 0 ? `${cost}, ${tokensText(spent)} tokens` : cost;
}

/** A run adds up what its agents report, so its 0 means that none did. */
export function runSpendText({ tokens, costUsd }: Spend): string {
  return spentText({ tokens, costUsd: costUsd || null });
}
