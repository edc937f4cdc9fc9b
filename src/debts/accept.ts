import type { Project } from "../store/project.ts";
import { debtFiles, selectDebt } from "./files.ts";
import { rewriteDebtFile, withLedgerLock } from "./write.ts";

export interface Accepted {
  id: string;
  title: string;
  changed: boolean;
}

/** Makes proposals ordinary debts. Repeating it changes nothing. */
export function acceptDebts(project: Project, selectors: string[]): Promise<Accepted[]> {
  return withLedgerLock(project, async () => {
    const files = debtFiles(project);
    const accepted: Accepted[] = [];
    for (const { id, file } of selectors.map((selector) => selectDebt(files, selector))) {
      const { before, changed } = await rewriteDebtFile(project, file, () => ({ proposedBy: null }));
      accepted.push({ id, title: before.title, changed });
    }
    return accepted;
  });
}
