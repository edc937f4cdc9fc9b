import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { debtFiles, selectDebt } from "./files.ts";
import { blockersOf, openDebts, readLedger } from "./ledger.ts";
import { rewriteDebtFile, withLedgerLock } from "./write.ts";

export interface ClosedDebt {
  id: string;
  title: string;
  state: "done" | "drop";
  /** False when the file said all this already. */
  changed: boolean;
  /** Debts that waited on this one and now wait on none. */
  unblocked: string[];
  /** A live contract that still holds it. */
  contract: string | null;
}

/** Closes a debt on a person's word. Repeating it changes nothing. */
export async function closeDebt(
  project: Project,
  selector: string,
  state: ClosedDebt["state"],
  note?: string,
): Promise<ClosedDebt> {
  const { id, file } = selectDebt(debtFiles(project), selector);
  const { before, changed } = await withLedgerLock(project, () =>
    rewriteDebtFile(project, file, (debt) => {
      if (debt.state === "open" || debt.state === state) return { state, note: note ?? debt.note };
      throw new Refusal("debt-closed", `${id} is closed already, as ${debt.state}.`, { about: [id] });
    }),
  );
  const ledger = await readLedger(project);
  const waiters = before.state === "open" ? openDebts(ledger).filter(({ needs }) => needs.includes(id)) : [];
  const unblocked = waiters
    .filter((debt) => blockersOf(ledger, debt).length === 0)
    .map((debt) => debt.id)
    .sort();
  return { id, title: before.title, state, changed, unblocked, contract: ledger.holders.get(id) ?? null };
}
