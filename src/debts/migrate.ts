import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { count } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { readText, remove } from "../system/files.ts";
import { BACKUP, BOARD, DRAFT, LEDGER, refuseUnmigrated } from "./task-board.ts";
import { taskAsDebt } from "./task-text.ts";
import { withLedgerLock } from "./write.ts";

export interface Migration {
  debts: number;
  /** The debts that were `in_progress` or `on_hold`. */
  reopened: string[];
  ledger: string;
  backup: string;
}

const BOM = Buffer.from("\ufeff");
const PROBLEMS_SHOWN = 20;

/** Writes the whole ledger aside, then renames twice. The board's own files are never written. */
export function migrateBoard(project: Project): Promise<Migration> {
  const path = (folder: string): string => join(project.root, folder);
  const has = (folder: string): boolean => lstatSync(path(folder), { throwIfNoEntry: false }) !== undefined;
  return withLedgerLock(project, async () => {
    const resumed = has(DRAFT) && has(BACKUP) && !has(BOARD) && !has(LEDGER);
    if (!resumed && !has(BOARD)) {
      refuseUnmigrated(project);
      throw new Refusal("not-found", `There is no task board at ${BOARD} to migrate.`);
    }
    const taken = resumed ? undefined : [LEDGER, BACKUP].find(has);
    if (taken) {
      const hint = "Move it out of the way, then migrate again.";
      throw new Refusal("exists", `${taken} exists already, so nothing was migrated.`, { about: [taken], hint });
    }
    const source = resumed ? BACKUP : BOARD;
    if (!statSync(path(source), { throwIfNoEntry: false })?.isDirectory()) {
      throw new Refusal("not-a-folder", `${source} is not a folder.`, { about: [source] });
    }
    remove(path(DRAFT));
    const written = await writeDraft(project, source).catch((error: unknown) => {
      remove(path(DRAFT));
      throw error;
    });
    if (!resumed) renameSync(path(BOARD), path(BACKUP));
    renameSync(path(DRAFT), path(LEDGER));
    return { ...written, ledger: LEDGER, backup: BACKUP };
  });
}

/** A broken task stops everything: carried over, it would keep its old ids after it was corrected. */
async function writeDraft(project: Project, source: string): Promise<Pick<Migration, "debts" | "reopened">> {
  const written = { debts: 0, reopened: [] as string[] };
  const problems: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    mkdirSync(join(project.root, DRAFT, folder));
    for (const entry of readdirSync(join(project.root, source, folder), { withFileTypes: true })) {
      const file = folder + entry.name;
      const [from, to] = [join(project.root, source, file), join(project.root, DRAFT, file)];
      const hidden = entry.name.startsWith(".");
      if (!hidden && entry.isDirectory()) folders.push(`${file}/`);
      else if (hidden || !/\.md$/i.test(file)) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
      else {
        try {
          if (await convert(from, to, `${source}/${file}`))
            written.reopened.push(`debt/${file.slice(0, -3)}`.normalize());
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          problems.push(error.message);
        }
        if (++written.debts % 500 === 0) await new Promise((resume) => setImmediate(resume));
        project.signal.throwIfAborted();
      }
    }
  }
  if (problems.length === 0) return written;
  const message = `Nothing was migrated, as ${count(problems.length, "file")} cannot be read:`;
  const hint = "Correct them, then migrate again.";
  throw new Refusal("broken-debt", [message, ...problems.slice(0, PROBLEMS_SHOWN)].join("\n"), { hint });
}

/** Whether the task was in a progress state. */
async function convert(from: string, to: string, name: string): Promise<boolean> {
  const task = readText(from);
  if (task === undefined) throw new Refusal("not-found", `${name} leads to no file.`);
  const { text, reopened } = await taskAsDebt(task, name);
  const mark = readFileSync(from).subarray(0, BOM.length).equals(BOM) ? BOM.toString() : "";
  writeFileSync(to, mark + text, { mode: statSync(from).mode });
  return reopened;
}
