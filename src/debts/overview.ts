import type { Page } from "../core/page.ts";
import type { Project } from "../store/project.ts";
import { type DebtStatus, openDebts, readLedger, statusOf } from "./ledger.ts";
import { pageOf } from "./rows.ts";

/** The most urgent open debts, and counts: `ready`, `blocked`, `held` and `aside` add up to `total`. */
export interface DebtOverview extends Page<{ id: string; title: string; priority: number; status: DebtStatus }> {
  ready: number;
  blocked: number;
  held: number;
  aside: number;
  /** How many files cannot be read. `debt ls` names them. */
  broken: number;
}

export async function debtOverview(project: Project, limit: number): Promise<DebtOverview> {
  const ledger = await readLedger(project);
  const open = openDebts(ledger);
  const counts = { ready: 0, blocked: 0, held: 0, aside: 0 };
  for (const debt of open) counts[statusOf(ledger, debt) as keyof typeof counts]++;
  const rows = pageOf(ledger, open, limit).rows.map(({ id, title, priority, status }) => ({
    id,
    title,
    priority,
    status,
  }));
  return { rows, total: open.length, ...counts, broken: ledger.broken.length };
}
