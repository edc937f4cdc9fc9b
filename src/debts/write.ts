import { realpathSync } from "node:fs";
import type { DebtHead } from "../core/debt.ts";
import { cycleThrough } from "../core/graph.ts";
import { Refusal } from "../core/refusal.ts";
import { lockPath, type Project } from "../store/project.ts";
import { writeAtomic } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { debtName, debtPath, readDebtText } from "./files.ts";

/** Every write to the ledger happens in here, with the reads that it depends on. Not re-entrant. */
export function withLedgerLock<Result>(project: Project, work: () => Promise<Result>): Promise<Result> {
  return withLock(lockPath(project, "debts"), project.signal, work);
}

/** Closes the debt in `file` if the file has it open, and says whether it did. The caller holds the lock. */
export async function closeDebtFile(
  project: Project,
  file: string,
  changes: { state: "done" | "drop"; note?: string },
): Promise<boolean> {
  const { parseDebt, rewriteDebt } = await import("./format.ts");
  const name = debtName(file);
  const text = readDebtText(project, file);
  if ((await parseDebt(text, name)).state !== "open") return false;
  const rewritten = rewriteDebt(text, name, { ...changes, updatedAt: new Date().toISOString() });
  // A file that would no longer read is left as it is.
  await parseDebt(rewritten, name);
  writeAtomic(realpathSync(debtPath(project, file)), rewritten);
  return true;
}

/** Refuses a debt that would come to wait on itself, or to be its own ancestor, among `debts`. */
export function refuseCycles(debts: Map<string, DebtHead>, debt: DebtHead): void {
  for (const key of ["needs", "parent"] as const) {
    const cycle = cycleThrough(debt.id, (id) => [(id === debt.id ? debt : debts.get(id))?.[key] ?? []].flat());
    if (!cycle) continue;
    const shown = cycle.length > 8 ? [...cycle.slice(0, 6), "…", debt.id] : cycle;
    throw new Refusal("cycle", `That would make a cycle of ${key}: ${shown.join(" → ")}.`, {
      about: cycle.slice(0, -1),
    });
  }
}
