import { contracts, LIVE } from "../core/contract.ts";
import type { Debt, DebtHead } from "../core/debt.ts";
import { debtRecords } from "../core/debt-record.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { type DebtFiles, debtFiles, presumedFiles, readDebtFile, selectDebt } from "./files.ts";
import { type Scan, scan } from "./scan.ts";

/** The debt files and what the journal knows of them. A settled debt is `done` here, even if its file was reverted. */
export interface Ledger extends Scan {
  files: DebtFiles;
  /** The live contract of each debt that has one. */
  holders: Map<string | null, string>;
  aside: Set<string>;
}

export type DebtStatus = "ready" | "blocked" | "held" | "aside" | "proposed" | "done" | "drop";

export async function readLedger(project: Project): Promise<Ledger> {
  const files = presumedFiles(project);
  const ledger: Ledger = { files, ...(await scan(project, files)), holders: new Map(), aside: new Set() };
  if (files.size === 0) return ledger;
  const facts = journal(project);
  // Holders come first: a contract that lands between the two reads then shows as holding, not as gone.
  for (const { id, owner } of facts.index(contracts, { phases: [...LIVE] })) ledger.holders.set(owner, id);
  for (const { id, phase } of facts.index(debtRecords, { phases: ["settled", "aside"] })) {
    const debt = ledger.debts.get(id);
    if (phase === "aside") ledger.aside.add(id);
    else if (debt?.state === "open") debt.state = "done";
  }
  return ledger;
}

/** The one debt that `selector` names, read from its file. Refuses if there is none or the file is broken. */
export async function findDebt(project: Project, selector: string): Promise<Debt> {
  const { id, file } = selectDebt(debtFiles(project), selector);
  const debt = await readDebtFile(project, id, file);
  return debt.state === "open" && journal(project).get(debtRecords, id)?.settled ? { ...debt, state: "done" } : debt;
}

/** The needs that are not met. A missing or broken debt meets none. */
export function blockersOf({ debts }: Ledger, debt: DebtHead): string[] {
  return debt.needs.filter((id) => (debts.get(id)?.state ?? "open") === "open");
}

export function statusOf(ledger: Ledger, debt: DebtHead): DebtStatus {
  if (debt.state !== "open") return debt.state;
  if (ledger.holders.has(debt.id)) return "held";
  if (debt.proposedBy) return "proposed";
  if (ledger.aside.has(debt.id)) return "aside";
  return blockersOf(ledger, debt).length > 0 ? "blocked" : "ready";
}

export type StatusCounts = Record<Exclude<DebtStatus, "done" | "drop">, number>;

/** How many open debts have each status. */
export function countStatuses(ledger: Ledger): StatusCounts {
  const counts = { ready: 0, blocked: 0, held: 0, aside: 0, proposed: 0 };
  for (const debt of openDebts(ledger)) counts[statusOf(ledger, debt) as keyof StatusCounts]++;
  return counts;
}

export function openDebts(ledger: Ledger): DebtHead[] {
  return [...ledger.debts.values()].filter((debt) => debt.state === "open");
}
