import { LEAST_URGENT } from "../core/debt.ts";
import { byCodePoint } from "../core/order.ts";
import type { Page } from "../core/page.ts";
import { type DebtStatus, type Ledger, statusOf } from "./ledger.ts";
import { childrenIn } from "./query.ts";

interface Step {
  id: string;
  depth: number;
  /** What it is to the nearest row above that is less deep. */
  via: "child" | "needs" | null;
}

export interface TreeRow extends Step {
  title: string;
  priority: number | null;
  status: DebtStatus | "missing" | "broken";
  /** An earlier row shows it, with all that is under it. */
  repeated: boolean;
}

/** Debts with their children and needs below them. The rows are flat, as a chain may be as long as the ledger. */
export function debtTree(ledger: Ledger, root: string | undefined, all: boolean, limit: number): Page<TreeRow> {
  const { debts } = ledger;
  const shown = (id: string): boolean => all || (debts.get(id)?.state ?? "open") === "open";
  const priorityOf = (id: string): number => debts.get(id)?.priority ?? LEAST_URGENT;
  const ordered = (ids: string[]): string[] =>
    ids.filter(shown).sort((a, b) => priorityOf(a) - priorityOf(b) || byCodePoint(a, b));
  const children = childrenIn(debts);
  const below = (id: string, depth: number): Step[] => [
    ...ordered(children(id)).map((child): Step => ({ id: child, depth, via: "child" })),
    ...ordered(debts.get(id)?.needs ?? []).map((need): Step => ({ id: need, depth, via: "needs" })),
  ];
  const members = root ? [root] : ordered([...debts.keys()]);
  const inner = new Set(members.flatMap((id) => below(id, 0).map((step) => step.id)));
  const seen = new Set<string>();
  const page: Page<TreeRow> = { rows: [], total: 0 };
  // A loop has no top, so whatever the tops do not lead to starts a tree too.
  for (const top of [...members.filter((id) => !inner.has(id)), ...members]) {
    const stack: Step[] = seen.has(top) ? [] : [{ id: top, depth: 0, via: null }];
    for (let step = stack.pop(); step; step = stack.pop()) {
      const debt = debts.get(step.id);
      const repeated = seen.has(step.id);
      const status = debt ? statusOf(ledger, debt) : ledger.files.has(step.id) ? "broken" : "missing";
      if (page.total++ < limit) {
        page.rows.push({ ...step, title: debt?.title ?? "", priority: debt?.priority ?? null, status, repeated });
      }
      seen.add(step.id);
      for (const next of repeated ? [] : below(step.id, step.depth + 1).reverse()) stack.push(next);
    }
  }
  return page;
}
