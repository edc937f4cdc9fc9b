import { contracts, LIVE } from "../core/contract.ts";
import type { Page } from "../core/page.ts";
import { type DebtOverview, debtOverview } from "../debts/overview.ts";
import { journal } from "../store/journal.ts";
import { type Project, repository } from "../store/project.ts";
import { type CallRow, callsOf, looseCalls, noticeDeaths } from "../workers/overview.ts";
import type { Receipt } from "./receipt.ts";
import { receiptsOf } from "./standing.ts";

/** A contract with its running calls, or else its last one. */
export type Staffed = Receipt & { workers: CallRow[] };

/** The one screen: contracts in flight, the most recently changed first, and the most urgent open debts. */
export interface Board {
  contracts: Page<Staffed>;
  /** Calls with no contract. */
  workers: Page<CallRow>;
  debts: DebtOverview;
}

/** A closed contract stays on the board while its worktree is not yet released. */
export const SHOWN = [...LIVE, "closing"];

export async function listContracts(project: Project, limit: number, all = false): Promise<Page<Receipt>> {
  const filter = all ? {} : { phases: SHOWN };
  const shown = journal(project).list(contracts, { ...filter, limit });
  const rows = shown.length > 0 ? await receiptsOf(repository(project), shown) : [];
  return { rows, total: journal(project).count(contracts, filter) };
}

export async function readBoard(project: Project, limit: number): Promise<Board> {
  const [page, debts] = await Promise.all([
    listContracts(project, limit),
    debtOverview(project, limit),
    noticeDeaths(project),
  ]);
  const rows = page.rows.map((row) => ({ ...row, workers: callsOf(project, row.id) }));
  return { contracts: { ...page, rows }, workers: looseCalls(project, limit), debts };
}
