import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { Debt } from "../core/debt.ts";
import { bodyOf } from "../core/debt-text.ts";
import { selectId } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { ifPresent, namesIn, readText } from "../system/files.ts";
import { LEDGER, refuseUnmigrated } from "./task-board.ts";

/** The files of the ledger, by id. Each is a path from the ledger's folder, with `/` between its parts. */
export type DebtFiles = Map<string, string>;

export function debtPath(project: Project, file = ""): string {
  return join(project.root, LEDGER, file);
}

/** How messages name a debt's file. */
export function debtName(file: string): string {
  return `${LEDGER}/${file}`;
}

const MARKDOWN = /\.md$/i;

export function debtFiles(project: Project): DebtFiles {
  refuseUnmigrated(project);
  const files: DebtFiles = new Map();
  listFolder(project, files, "");
  return files;
}

/** In half the time, by taking each Markdown name for a file. Only for `scan`, which confirms those that are new. */
export function presumedFiles(project: Project): DebtFiles {
  refuseUnmigrated(project);
  const files: DebtFiles = new Map();
  const folders = [""];
  for (const folder of folders) {
    for (const name of namesIn(debtPath(project, folder))) {
      if (isHidden(name)) continue;
      const file = folder + name;
      if (MARKDOWN.test(name)) files.set(idOf(file), file);
      else if (lstatSync(debtPath(project, file), { throwIfNoEntry: false })?.isDirectory()) folders.push(`${file}/`);
    }
  }
  return files;
}

/** Whether a presumed file is one. If not it leaves `files`, and if it is a folder, its files join. */
export function confirmFile(project: Project, files: DebtFiles, id: string, file: string): boolean {
  const kind = lstatSync(debtPath(project, file));
  if (canBeDebt(kind)) return true;
  files.delete(id);
  if (kind.isDirectory()) listFolder(project, files, `${file}/`);
  return false;
}

/** Editors' and our own drafts. */
function isHidden(name: string): boolean {
  return name[0] === ".";
}

function idOf(file: string): string {
  return `debt/${file.slice(0, -".md".length)}`.normalize();
}

function canBeDebt(kind: Dirent | Stats): boolean {
  return kind.isFile() || kind.isSymbolicLink();
}

/** Links to folders are not followed, as they may loop. */
function listFolder(project: Project, files: DebtFiles, folder: string): void {
  for (const entry of ifPresent(() => readdirSync(debtPath(project, folder), { withFileTypes: true })) ?? []) {
    if (isHidden(entry.name)) continue;
    const file = folder + entry.name;
    if (entry.isDirectory()) listFolder(project, files, `${file}/`);
    else if (MARKDOWN.test(file) && canBeDebt(entry)) files.set(idOf(file), file);
  }
}

export function selectDebt(files: DebtFiles, selector: string): { id: string; file: string } {
  const what = { noun: "debt", list: "keiyaku debt ls --all" };
  const id = files.has(selector) ? selector : selectId(files.keys(), selector.normalize(), what);
  return { id, file: files.get(id) as string };
}

export function readDebtText(project: Project, file: string): string {
  const text = readText(debtPath(project, file));
  if (text === undefined) throw new Refusal("not-found", `${debtName(file)} leads to no file.`);
  return text;
}

/** A debt as its file alone has it, whatever the journal says. */
export async function readDebtFile(project: Project, id: string, file: string): Promise<Debt> {
  const text = readDebtText(project, file);
  const fields = await (await import("./format.ts")).parseDebt(text, debtName(file));
  return { id, ...fields, body: bodyOf(text), path: debtPath(project, file) };
}
