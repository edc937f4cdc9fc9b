import type { Page } from "../core/page.ts";
import type { Project } from "../store/project.ts";
import { countStatuses, type DebtStatus, openDebts, readLedger, type StatusCounts } from "./ledger.ts";
import { pageOf } from "./rows.ts";

/** The most urgent open debts, and counts: `ready`, `blocked`, `held`, `aside` and `proposed` add up to `total`. */
export interface DebtOverview
  extends Page<{ id: string; title: string; priority: number; status: DebtStatus }>,
    StatusCounts {
  /** How many files cannot be read. `debt ls` names them. */
  broken: number;
}

export async function debtOverview(project: Project, limit: number): Promise<DebtOverview> {
  const ledger = await readLedger(project);
  const open = openDebts(ledger);
  const rows = pageOf(ledger, open, limit).rows.map(({ id, title, priority, status }) => ({
    id,
    title,
    priority,
    status,
  }));
  return { rows, total: open.length, ...countStatuses(ledger), broken: ledger.broken.length };
}
