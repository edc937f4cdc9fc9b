import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Project, stateDir } from "../store/project.ts";
import { type Database, inTransaction, openDatabase } from "../system/sqlite.ts";
import type { Entry } from "./index-entry.ts";

/** The number changes whenever an entry's shape or the reading of a debt file does. */
const FILE = "debts-6.sqlite";
const WAIT_MS = 2000;
const PAGE_ROWS = 250;

/** The index only saves time, so no failure of it stops a command: it may be read-only, busy or damaged. */
function withIndex<Result>(path: () => string, work: (database: Database) => Result): Result | undefined {
  try {
    const database = openDatabase(path(), WAIT_MS);
    try {
      return work(database);
    } catch (error) {
      if (error instanceof SyntaxError || /malformed|not a database/.test(String(error))) rmSync(path());
      return undefined;
    } finally {
      database.close();
    }
  } catch {
    return undefined;
  }
}

/**
 * Visits every entry. One string and one parse for a page of rows cost far less than a JavaScript object for each row,
 * and a small page is garbage before the collector has to copy it.
 */
export function visitEntries(project: Project, visit: (entry: Entry) => void): void {
  const path = join(project.state, FILE);
  if (!existsSync(path)) return;
  withIndex(
    () => path,
    (database) => {
      const page = database.prepare(
        `SELECT max(rowid) AS last, '[' || group_concat(entry) || ']' AS entries
         FROM (SELECT rowid, entry FROM debts WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE_ROWS})`,
      );
      for (let row = page.get(0); row?.last; row = page.get(row.last)) {
        for (const entry of JSON.parse(row.entries as string)) visit(entry);
      }
    },
  );
}

export function saveEntries(project: Project, changed: Entry[], removed: string[]): void {
  if (changed.length + removed.length === 0) return;
  withIndex(
    () => stateDir(project, FILE),
    (database) => {
      // A row carries the stat that it is true of, so one lost or left behind by a crash does no harm.
      database.exec("PRAGMA synchronous = OFF");
      inTransaction(database, () => {
        database.exec("CREATE TABLE IF NOT EXISTS debts (id TEXT PRIMARY KEY, entry TEXT NOT NULL)");
        const put = database.prepare("INSERT OR REPLACE INTO debts VALUES (?, ?)");
        const drop = database.prepare("DELETE FROM debts WHERE id = ?");
        for (const id of removed) drop.run(id);
        for (const entry of changed) put.run(entry[0], JSON.stringify(entry));
      });
    },
  );
}
