import { debtRecords } from "../core/debt-record.ts";
import { count } from "../core/plain.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { debtFiles, selectDebt } from "./files.ts";
import { rewriteDebtFile, withLedgerLock } from "./write.ts";

export interface ReopenedDebt {
  id: string;
  title: string;
  changed: boolean;
  /** What the journal held against it, in words. */
  cleared: string[];
  /** The ref with the work of its failed attempts. */
  kept: string | null;
}

/** Makes a debt open, with no settlement, set-aside or failures. Repeating it changes nothing. */
export function reopenDebt(project: Project, selector: string, note?: string): Promise<ReopenedDebt> {
  return withLedgerLock(project, async () => {
    const { id, file } = selectDebt(debtFiles(project), selector);
    const { before, changed } = await rewriteDebtFile(project, file, (debt) => ({
      state: "open",
      note: note ?? debt.note,
    }));
    const facts = journal(project);
    const { settled, aside, failures } = facts.get(debtRecords, id) ?? {};
    const cleared = [
      settled && `settlement by ${settled.contract}`,
      aside && "set-aside",
      failures && count(failures, "failed attempt"),
    ].filter((part) => typeof part === "string");
    if (cleared.length > 0) facts.append(debtRecords, id, { kind: "reopened" });
    return { id, title: before.title, changed: changed || cleared.length > 0, cleared, kept: aside?.kept ?? null };
  });
}
