import { realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { DebtFields, DebtHead } from "../core/debt.ts";
import { cycleThrough } from "../core/graph.ts";
import { Refusal } from "../core/refusal.ts";
import { lockPath, type Project } from "../store/project.ts";
import { MEBIBYTE, tooLarge, writeAtomic } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { debtName, debtPath, readDebtText } from "./files.ts";

/** Every write to the ledger happens in here, with the reads that it depends on. Not re-entrant. */
export function withLedgerLock<Result>(project: Project, work: () => Promise<Result>): Promise<Result> {
  return withLock(lockPath(project, "debts"), project.signal, work);
}

/** Writes whichever of the fields that `decide` gives differ from the file's. The caller holds the lock. */
export async function rewriteDebtFile(
  project: Project,
  file: string,
  decide: (debt: DebtFields) => Partial<DebtFields>,
): Promise<{ before: DebtFields; changed: boolean }> {
  const { parseDebt, rewriteDebt } = await import("./format.ts");
  const name = debtName(file);
  const text = readDebtText(project, file);
  const before = await parseDebt(text, name);
  const changes = Object.entries(decide(before)).filter(
    ([key, value]) => !isDeepStrictEqual(value, before[key as keyof DebtFields]),
  );
  if (changes.length === 0) return { before, changed: false };
  const rewritten = rewriteDebt(text, name, { ...Object.fromEntries(changes), updatedAt: new Date().toISOString() });
  // A file that would no longer read is left as it is.
  if (Buffer.byteLength(rewritten) > MEBIBYTE) throw tooLarge(name, MEBIBYTE);
  await parseDebt(rewritten, name);
  writeAtomic(realpathSync(debtPath(project, file)), rewritten);
  return { before, changed: true };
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
