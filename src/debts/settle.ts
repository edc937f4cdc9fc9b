import { debtRecords } from "../core/debt-record.ts";
import { errorCode } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { debtFiles } from "./files.ts";
import { rewriteDebtFile, withLedgerLock } from "./write.ts";

/** Records that `contract` paid a debt, then marks its file. Safe to repeat, even after the debt was reopened. */
export async function settleDebt(project: Project, id: string, contract: string, commit: string): Promise<void> {
  const facts = journal(project);
  const settled = facts.transaction(() => {
    const known = facts
      .facts(debtRecords, id)
      .rows.some((fact) => fact.kind === "settled" && fact.contract === contract);
    const record = known
      ? facts.get(debtRecords, id)
      : facts.append(debtRecords, id, { kind: "settled", contract, commit });
    return record?.settled;
  });
  if (!settled) return;
  await withLedgerLock(project, async () => {
    try {
      const file = debtFiles(project).get(id);
      if (file) await rewriteDebtFile(project, file, ({ state }) => (state === "open" ? { state: "done" } : {}));
    } catch (error) {
      // The journal has the settlement, so a file that cannot be read or written holds nothing up.
      if (!errorCode(error)) throw error;
    }
  });
}
