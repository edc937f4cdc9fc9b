import { realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { DebtFields, DebtHead } from "../core/debt.ts";
import { bodyOf, splitFrontMatter } from "../core/debt-text.ts";
import { cycleThrough, describeCycle } from "../core/graph.ts";
import { Refusal } from "../core/refusal.ts";
import { lockPath, type Project } from "../store/project.ts";
import { MEBIBYTE, tooLarge, writeAtomic } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { debtName, debtPath, readDebtText } from "./files.ts";

/** Every write to the ledger happens in here, with the reads that it depends on. Not re-entrant. */
export function withLedgerLock<Result>(project: Project, work: () => Promise<Result>): Promise<Result> {
  return withLock(lockPath(project, "debts"), project.signal, work);
}

export type DebtContent = DebtFields & { body: string };

/** Writes whichever of the fields that `decide` gives differ from the file's. The caller holds the lock. */
export async function rewriteDebtFile(
  project: Project,
  file: string,
  decide: (debt: DebtContent) => Partial<DebtContent> | Promise<Partial<DebtContent>>,
): Promise<{ before: DebtContent; changed: boolean; changes: Partial<DebtContent> }> {
  const { parseDebt, rewriteDebt } = await import("./format.ts");
  const name = debtName(file);
  const text = readDebtText(project, file);
  const before = { ...(await parseDebt(text, name)), body: bodyOf(text) };
  const differing = Object.entries(await decide(before)).filter(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, before[key as keyof DebtContent]),
  );
  const changes: Partial<DebtContent> = Object.fromEntries(differing);
  if (differing.length === 0) return { before, changed: false, changes };
  const { body, ...fields } = changes;
  // The title may have stood in the old body's heading alone.
  const title = body === undefined ? {} : { title: before.title };
  let rewritten = rewriteDebt(text, name, { ...title, ...fields, updatedAt: new Date().toISOString() });
  if (body !== undefined) rewritten = withBody(rewritten, body);
  // A file that would no longer read is left as it is.
  if (Buffer.byteLength(rewritten) > MEBIBYTE) throw tooLarge(name, MEBIBYTE);
  await parseDebt(rewritten, name);
  writeAtomic(realpathSync(debtPath(project, file)), rewritten);
  return { before, changed: true, changes };
}

function withBody(text: string, body: string): string {
  const front = text.slice(0, text.length - (splitFrontMatter(text)?.body.length ?? 0));
  const newline = /\r\n?|\n/.exec(front)?.[0] ?? "\n";
  return front.trimEnd() + `\n${body && `${body}\n`}`.replaceAll("\n", newline);
}

/** Refuses a debt that would come to wait on itself, or to be its own ancestor, among `debts`. */
export function refuseCycles(debts: Map<string, DebtHead>, debt: DebtHead): void {
  for (const key of ["needs", "parent"] as const) {
    const cycle = cycleThrough(debt.id, (id) => [(id === debt.id ? debt : debts.get(id))?.[key] ?? []].flat());
    if (!cycle) continue;
    throw new Refusal("cycle", `That would make a cycle of ${key}: ${describeCycle(cycle)}.`, {
      about: cycle.slice(0, -1),
    });
  }
}
