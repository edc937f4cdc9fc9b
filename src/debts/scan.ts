import { type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import type { BrokenDebt, DebtHead } from "../core/debt.ts";
import { errorCode, Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { type DebtFiles, debtName, debtPath, readDebtFile } from "./files.ts";
import { loadEntries, saveEntries } from "./index-store.ts";

type Entry = [id: string, inode: number, size: number, modified: number, changed: number, read: DebtHead | BrokenDebt];

function matches(entry: Entry, stat: Stats): boolean {
  return entry[4] === stat.ctimeMs && entry[3] === stat.mtimeMs && entry[2] === stat.size && entry[1] === stat.ino;
}

/**
 * File times advance in ticks, so a file that changed in this tick can change again and keep its stat.
 * Such a file is read but not remembered. Times in whole seconds mark a file system with long ticks.
 */
function mayChangeUnseen({ ctimeMs }: Stats, now: number): boolean {
  return Math.abs(now - ctimeMs) < (ctimeMs % 1000 === 0 ? 2100 : 30);
}

/** Reads every debt file, through the index wherever its stat is unchanged. */
export async function scan(
  project: Project,
  files: DebtFiles,
): Promise<{ debts: Map<string, DebtHead>; broken: BrokenDebt[] }> {
  const debts = new Map<string, DebtHead>();
  const broken: BrokenDebt[] = [];
  if (files.size === 0) return { debts, broken };
  const known = new Map<string, Entry>();
  const removed: string[] = [];
  for (const entry of loadEntries<Entry>(project)) {
    if (files.has(entry[0])) known.set(entry[0], entry);
    else removed.push(entry[0]);
  }
  const changed: Entry[] = [];
  const folder = debtPath(project) + sep;
  for (const [id, file] of files) {
    try {
      const stat = statSync(folder + file);
      let entry = known.get(id);
      if (!entry || !matches(entry, stat)) {
        project.signal.throwIfAborted();
        const unsure = mayChangeUnseen(stat, Date.now());
        entry = [id, stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs, await readHead(project, id, file)];
        if (!unsure) changed.push(entry);
      }
      const read = entry[5];
      if ("problem" in read) broken.push(read);
      else debts.set(id, read);
    } catch (error) {
      // What the system refuses now it may allow later, so this is not remembered.
      if (typeof errorCode(error) !== "string") throw error;
      broken.push({ id, problem: `${debtName(file)} cannot be read (${errorCode(error)}).` });
    }
  }
  saveEntries(project, changed, removed);
  return { debts, broken };
}

async function readHead(project: Project, id: string, file: string): Promise<DebtHead | BrokenDebt> {
  try {
    const { body: _body, path: _path, ...head } = await readDebtFile(project, id, file);
    return head;
  } catch (error) {
    if (error instanceof Refusal) return { id, problem: error.message };
    throw error;
  }
}
