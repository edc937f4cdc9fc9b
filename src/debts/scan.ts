import { statSync } from "node:fs";
import { sep } from "node:path";
import type { BrokenDebt, DebtHead } from "../core/debt.ts";
import { errorCode, Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { confirmFile, type DebtFiles, debtName, debtPath, readDebtFile } from "./files.ts";
import { type Entry, entryOf, isTrueOf, mayChangeUnseen, unpack } from "./index-entry.ts";
import { saveEntries, visitEntries } from "./index-store.ts";

/** The first read of a large ledger takes seconds, so it saves its work and can be cancelled at this interval. */
const BATCH = 2000;

export interface Scan {
  /** In no particular order. */
  debts: Map<string, DebtHead>;
  broken: BrokenDebt[];
}

/** Reads every debt file, through the index wherever its stat is unchanged. */
export async function scan(project: Project, files: DebtFiles): Promise<Scan> {
  const debts = new Map<string, DebtHead>();
  const problems = new Map<string, string>();
  const take = (entry: Entry): unknown =>
    typeof entry[5] === "string" ? problems.set(entry[0], entry[5]) : debts.set(entry[0], unpack(entry[0], entry[5]));
  const folder = debtPath(project) + sep;
  const stale: string[] = [];
  if (files.size === 0) return { debts, broken: [] };
  visitEntries(project, (entry) => {
    const file = files.get(entry[0]);
    if (file && isCurrent(entry, folder + file)) take(entry);
    else stale.push(entry[0]);
  });
  const fresh: Entry[] = [];
  for (const [id, file] of debts.size + problems.size < files.size ? files : []) {
    if (debts.has(id) || problems.has(id)) continue;
    if (fresh.length === BATCH) {
      saveEntries(project, fresh.splice(0), stale.splice(0));
      await new Promise((resume) => setImmediate(resume));
      project.signal.throwIfAborted();
    }
    try {
      if (!confirmFile(project, files, id, file)) continue;
      const now = Date.now();
      const stat = statSync(folder + file);
      const entry = entryOf(stat, await readHead(project, id, file));
      take(entry);
      if (!mayChangeUnseen(stat, now)) fresh.push(entry);
    } catch (error) {
      // What the system refuses now it may allow later, so this is not remembered.
      if (!errorCode(error)) throw error;
      problems.set(id, `${debtName(file)} cannot be read (${errorCode(error)}).`);
    }
  }
  saveEntries(project, fresh, stale);
  return {
    debts,
    broken: [...problems].map(([id, problem]) => ({ id, problem })).sort((a, b) => (a.id < b.id ? -1 : 1)),
  };
}

function isCurrent(entry: Entry, path: string): boolean {
  try {
    return isTrueOf(entry, statSync(path));
  } catch {
    return false;
  }
}

async function readHead(project: Project, id: string, file: string): Promise<DebtHead | BrokenDebt> {
  try {
    return await readDebtFile(project, id, file);
  } catch (error) {
    if (error instanceof Refusal) return { id, problem: error.message };
    throw error;
  }
}
