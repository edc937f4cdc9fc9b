import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Project, stateDir } from "../store/project.ts";
import { type Database, inTransaction, openDatabase } from "../system/sqlite.ts";
import type { Entry } from "./index-entry.ts";

/** The number changes whenever an entry's shape or the reading of a debt file does. */
const FILE = "debts-5.sqlite";
const WAIT_MS = 2000;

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

/** Every entry. One string and one parse cost far less than a JavaScript object for each row. */
export function loadEntries(project: Project): Entry[] {
  const path = join(project.state, FILE);
  const read = (database: Database): Entry[] =>
    JSON.parse(`[${database.prepare("SELECT group_concat(entry) AS entries FROM debts").get()?.entries ?? ""}]`);
  return (existsSync(path) && withIndex(() => path, read)) || [];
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
