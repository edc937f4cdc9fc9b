import type { DebtHead } from "../core/debt.ts";
import { firstInOrder } from "../core/order.ts";
import type { Page } from "../core/page.ts";
import { blockersOf, type DebtStatus, type Ledger, statusOf } from "./ledger.ts";

export interface DebtRow extends DebtHead {
  status: DebtStatus;
  /** The needs that are not met, and why not. */
  blockedBy: { id: string; state: "open" | "missing" | "broken" }[];
  /** The live contract that holds it. */
  contract: string | null;
}

export function rowOf(ledger: Ledger, debt: DebtHead): DebtRow {
  const blockedBy = (debt.state === "open" ? blockersOf(ledger, debt) : []).map((id): DebtRow["blockedBy"][number] => ({
    id,
    state: ledger.debts.has(id) ? "open" : ledger.files.has(id) ? "broken" : "missing",
  }));
  return { ...debt, status: statusOf(ledger, debt), blockedBy, contract: ledger.holders.get(debt.id) ?? null };
}

/** Open debts come first, then the most urgent, then by id. */
export function pageOf(ledger: Ledger, debts: DebtHead[], limit: number): Page<DebtRow> {
  const compare = (a: DebtHead, b: DebtHead): number =>
    Number(b.state === "open") - Number(a.state === "open") || a.priority - b.priority || (a.id < b.id ? -1 : 1);
  return { rows: firstInOrder(debts, compare, limit).map((debt) => rowOf(ledger, debt)), total: debts.length };
}
