import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Debt } from "../core/debt.ts";
import { bodyOf } from "../core/debt-text.ts";
import { selectId } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { ifPresent, readText } from "../system/files.ts";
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

/** Hidden files are editors' and our own drafts. Links to folders are not followed, as they may loop. */
export function debtFiles(project: Project): DebtFiles {
  refuseUnmigrated(project);
  const files: DebtFiles = new Map();
  const folders = [""];
  for (const folder of folders) {
    for (const entry of ifPresent(() => readdirSync(debtPath(project, folder), { withFileTypes: true })) ?? []) {
      const { name } = entry;
      if (name.startsWith(".")) continue;
      if (entry.isDirectory()) folders.push(`${folder}${name}/`);
      else if (/\.md$/i.test(name) && (entry.isFile() || entry.isSymbolicLink())) {
        files.set(`debt/${folder}${name.slice(0, -3)}`.normalize(), folder + name);
      }
    }
  }
  return files;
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
