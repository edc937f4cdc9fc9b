import { contracts, LIVE } from "../core/contract.ts";
import type { Page } from "../core/page.ts";
import { type DebtOverview, debtOverview } from "../debts/overview.ts";
import { journal } from "../store/journal.ts";
import { type Project, repository } from "../store/project.ts";
import type { Receipt } from "./receipt.ts";
import { receiptsOf } from "./standing.ts";

/** The one screen: contracts in flight, the most recently changed first, and the most urgent open debts. */
export interface Board {
  contracts: Page<Receipt>;
  debts: DebtOverview;
}

/** A closed contract stays on the board while its worktree is not yet released. */
const SHOWN = [...LIVE, "closing"];

export async function readBoard(project: Project, limit: number): Promise<Board> {
  const shown = journal(project).list(contracts, { phases: SHOWN, limit });
  const [rows, debts] = await Promise.all([
    shown.length > 0 ? receiptsOf(repository(project), shown) : [],
    debtOverview(project, limit),
  ]);
  return { contracts: { rows, total: journal(project).count(contracts, { phases: SHOWN }) }, debts };
}
