import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { SQLInputValue, StatementSync } from "node:sqlite";
import type { Book, Stamp } from "../core/book.ts";
import { Refusal } from "../core/refusal.ts";
import { type Database, enableWal, inTransaction, openDatabase } from "../system/sqlite.ts";
import { type Project, stateDir } from "./project.ts";

/** Each entry takes the journal from its position to the next `user_version`. Released entries never change. */
const MIGRATIONS = [
  `CREATE TABLE facts (
     seq INTEGER PRIMARY KEY, book TEXT NOT NULL, subject TEXT NOT NULL, at TEXT NOT NULL, fact TEXT NOT NULL);
   CREATE INDEX facts_by_subject ON facts (subject, seq);
   CREATE TRIGGER facts_stay BEFORE DELETE ON facts BEGIN SELECT raise(ABORT, 'facts are append-only'); END;
   CREATE TRIGGER facts_hold BEFORE UPDATE ON facts BEGIN SELECT raise(ABORT, 'facts are append-only'); END;
   CREATE TABLE states (
     book TEXT NOT NULL, subject TEXT NOT NULL, phase TEXT NOT NULL, owner TEXT, seq INTEGER NOT NULL,
     state TEXT NOT NULL, PRIMARY KEY (book, subject));
   CREATE INDEX states_by_phase ON states (book, phase, seq);
   CREATE INDEX states_by_owner ON states (book, owner) WHERE owner IS NOT NULL;`,
];

const FILE = "journal.sqlite";

export interface Filter {
  phases?: readonly string[];
  owner?: string;
  limit?: number;
}

type AnyFact = { kind: string };

/** Append-only facts, and the state of each subject, updated in the same transaction. */
export class Journal {
  readonly #project: Project;
  readonly #statements = new Map<string, StatementSync>();
  #database: Database | undefined;
  #inode: number | undefined;
  #writing = false;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Reads and writes in `work` see no other writer. It may be nested, and must not be async. */
  transaction<Result>(work: () => Result): Result {
    if (this.#writing) return work();
    this.#writing = true;
    try {
      return inTransaction(this.#open(), work);
    } finally {
      this.#writing = false;
    }
  }

  append<State, Fact extends AnyFact>(book: Book<State, Fact>, id: string, fact: NoInfer<Fact>): State {
    return this.transaction(() => {
      const at = new Date().toISOString();
      const insert = this.#statement("INSERT INTO facts (book, subject, at, fact) VALUES (?, ?, ?, ?)");
      const seq = Number(insert.run(book.name, id, at, JSON.stringify(fact)).lastInsertRowid);
      const state = book.fold(this.get(book, id), { ...fact, seq, at }, id);
      const row = [book.name, id, book.phase(state), book.owner?.(state) ?? null, seq, JSON.stringify(state)];
      this.#statement("INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?, ?, ?)").run(...row);
      return state;
    });
  }

  get<State, Fact extends AnyFact>(book: Book<State, Fact>, id: string): State | undefined {
    const [row] = this.#rows<{ state: string }>(
      "SELECT state FROM states WHERE book = ? AND subject = ?",
      book.name,
      id,
    );
    return row && JSON.parse(row.state);
  }

  /** States, the most recently changed first. */
  list<State, Fact extends AnyFact>(book: Book<State, Fact>, filter: Filter = {}): State[] {
    return this.#select<{ state: string }>("state", book.name, filter).map((row) => JSON.parse(row.state));
  }

  /** The indexed columns alone, which is much cheaper than `list`. */
  index(book: { name: string }, filter: Filter = {}): { id: string; phase: string; owner: string | null }[] {
    return this.#select("subject AS id, phase, owner", book.name, filter);
  }

  count(book: { name: string }, filter: Omit<Filter, "limit"> = {}): number {
    return this.#select<{ total: number }>("count(*) AS total", book.name, filter)[0]?.total ?? 0;
  }

  /** A subject's last `limit` facts, oldest first, and how many it has. */
  facts<State, Fact extends AnyFact>(
    book: Book<State, Fact>,
    id: string,
    limit = -1,
  ): { rows: (Fact & Stamp)[]; total: number } {
    const from = "FROM facts WHERE subject = ? AND book = ?";
    const sql = `SELECT seq, at, fact ${from} ORDER BY seq DESC LIMIT ?`;
    const rows = this.#rows<Stamp & { fact: string }>(sql, id, book.name, limit).reverse();
    const [counted] = this.#rows<{ total: number }>(`SELECT count(*) AS total ${from}`, id, book.name);
    return { rows: rows.map(({ seq, at, fact }) => ({ seq, at, ...JSON.parse(fact) })), total: counted?.total ?? 0 };
  }

  /** Some top-level fields of every state, so that long texts beside them are never loaded. Absent ones are null. */
  fields<State, Fact extends AnyFact, Key extends keyof State & string>(
    book: Book<State, Fact>,
    keys: Key[],
  ): Pick<State, Key>[] {
    const picked = `json_object(${keys.map((key) => `'${key}', state -> '$.${key}'`)}) AS state`;
    const sql = `SELECT ${picked} FROM states WHERE book = ?`;
    return this.#rows<{ state: string }>(sql, book.name).map((row) => JSON.parse(row.state));
  }

  /** Every fact of a book, oldest first. */
  history<State, Fact extends AnyFact>(book: Book<State, Fact>): { subject: string; fact: Fact & Stamp }[] {
    const sql = "SELECT subject, seq, at, fact FROM facts WHERE book = ? ORDER BY seq";
    const rows = this.#rows<Stamp & { subject: string; fact: string }>(sql, book.name);
    return rows.map(({ subject, seq, at, fact }) => ({ subject, fact: { seq, at, ...JSON.parse(fact) } }));
  }

  /** The position of the newest fact of any book, or 0. */
  latest(): number {
    return this.#rows<{ seq: number | null }>("SELECT max(seq) AS seq FROM facts")[0]?.seq ?? 0;
  }

  /** False once the file was removed or replaced, as when a long-lived caller's repository is cloned anew. */
  get current(): boolean {
    const stat = this.#database && statSync(join(this.#project.state, FILE), { throwIfNoEntry: false });
    return stat?.ino === this.#inode;
  }

  #select<Row>(columns: string, book: string, { phases, owner, limit = -1 }: Filter): Row[] {
    const where = ["book = ?", phases && `phase IN (${phases.map(() => "?")})`, owner !== undefined && "owner = ?"];
    const sql = `SELECT ${columns} FROM states WHERE ${where.filter(Boolean).join(" AND ")} ORDER BY seq DESC LIMIT ?`;
    return this.#rows(sql, book, ...(phases ?? []), ...(owner === undefined ? [] : [owner]), limit);
  }

  /** Reading a project that has no journal creates nothing. */
  #rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    if (!this.#database && !existsSync(join(this.#project.state, FILE))) return [];
    return this.#statement(sql).all(...values) as Row[];
  }

  #statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #open(): Database {
    if (this.#database) return this.#database;
    const path = stateDir(this.#project, FILE);
    const database = openDatabase(path);
    migrate(database, path);
    // The first process to open the file reads the whole log, so the log is kept short.
    database.exec("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 200");
    this.#inode = statSync(path).ino;
    this.#database = database;
    return database;
  }
}

function migrate(database: Database, path: string): void {
  const version = (): number => Number(database.prepare("PRAGMA user_version").get()?.user_version);
  if (version() === MIGRATIONS.length) return;
  enableWal(database);
  inTransaction(database, () => {
    if (version() > MIGRATIONS.length) {
      throw new Refusal("journal-too-new", "A newer Keiyaku wrote this journal.", {
        about: [path],
        hint: "Upgrade Keiyaku.",
      });
    }
    for (const step of MIGRATIONS.slice(version())) database.exec(step);
    database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

const journals = new Map<string, Journal>();

/** The project's journal. A process keeps one connection to it. */
export function journal(project: Project): Journal {
  const known = journals.get(project.state);
  if (known?.current) return known;
  const opened = new Journal(project);
  journals.set(project.state, opened);
  return opened;
}
