import type { DatabaseSync } from "node:sqlite";

export type Database = DatabaseSync;

let driver: typeof import("node:sqlite") | undefined;

function loadDriver(): typeof import("node:sqlite") {
  // Node 22 has the module but warns on stderr that it is experimental.
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  try {
    return process.getBuiltinModule("node:sqlite") ?? require("@photostructure/sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Opens a database whose statements wait up to `waitMs` for another writer. */
export function openDatabase(path: string, waitMs = 60_000): Database {
  driver ??= loadDriver();
  const database = new driver.DatabaseSync(path);
  database.exec(`PRAGMA busy_timeout = ${waitMs}`);
  return database;
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && /database is locked|SQLITE_BUSY/.test(error.message);
}

/** Runs `work` in one write transaction. It is synchronous, so nothing slow can hold the database. */
export function inTransaction<Result>(database: Database, work: () => Result): Result {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    // A full disk or an I/O error has rolled back already, and the first error is the one to report.
    try {
      database.exec("ROLLBACK");
    } catch {}
    throw error;
  }
}

/** Switches to write-ahead logging. SQLite does not wait for this lock by itself. */
export function enableWal(database: Database): void {
  for (let tries = 0; ; tries++) {
    try {
      database.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || tries > 2000) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
  }
}
