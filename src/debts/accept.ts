import type { Project } from "../store/project.ts";
import { debtFiles, selectDebt } from "./files.ts";
import { rewriteDebtFile, withLedgerLock } from "./write.ts";

/** Makes a worker's proposal an ordinary debt. Repeating it changes nothing. */
export async function acceptDebt(
  project: Project,
  selector: string,
): Promise<{ id: string; title: string; changed: boolean }> {
  const { id, file } = selectDebt(debtFiles(project), selector);
  const { before, changed } = await withLedgerLock(project, () =>
    rewriteDebtFile(project, file, () => ({ proposedBy: null })),
  );
  return { id, title: before.title, changed };
}
