import { reversed } from "../core/graph.ts";
import type { Page } from "../core/page.ts";
import { type Ledger, openDebts } from "./ledger.ts";
import { type DebtRow, rowOf } from "./rows.ts";

/**
 * The debts that `needs` joins to `root` in either direction, the nearest first. With no root, each group of
 * open debts that are joined, the most urgent first.
 */
export function neighbourhood(ledger: Ledger, root: string | undefined, limit: number): Page<DebtRow> {
  const { debts } = ledger;
  const counts = (id: string): boolean => (root === undefined ? debts.get(id)?.state === "open" : debts.has(id));
  const needs = (id: string): string[] => (counts(id) ? (debts.get(id)?.needs.filter(counts) ?? []) : []);
  const waiters = reversed(debts.keys(), needs);
  const starts =
    root === undefined
      ? openDebts(ledger)
          .filter(({ id }) => needs(id).length > 0)
          .sort((a, b) => a.priority - b.priority || (a.id < b.id ? -1 : 1))
          .map(({ id }) => id)
      : [root];
  const reached = new Set<string>();
  for (const start of starts) {
    if (reached.has(start)) continue;
    // A set's iterator also visits what is added meanwhile, which makes this a search by distance.
    const group = new Set([start]);
    for (const id of group) {
      reached.add(id);
      for (const other of [...needs(id), ...waiters(id)]) group.add(other);
    }
  }
  const found = [...reached].flatMap((id) => debts.get(id) ?? []);
  return { rows: found.slice(0, limit).map((debt) => rowOf(ledger, debt)), total: found.length };
}
