import { basename, dirname, join } from "node:path";
import { calls } from "../core/call.ts";
import { debtPath } from "../debts/files.ts";
import { claimsFolder } from "../fleet/claims.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { callFile } from "../workers/order.ts";
import { Folders, treeOf } from "./folders.ts";

export type Topic = "journal" | "debts" | "refs" | "transcript";

/** Settles once the listener has taken the topics in. Until then, further ones are gathered. */
type Listener = (topics: Topic[]) => Promise<void>;

interface Source {
  topic: Topic;
  folders(): string[];
  concerns(name: string): boolean;
  /** Its changes count although the journal has no new fact. */
  factless?: true;
}

/** Changes within this time make one event. */
const GATHER_MS = 15;
/** SQLite writes its log before the commit shows, and no file event marks the commit. */
const RECHECK_MS = 1000;
const TRANSCRIPT = "events.jsonl";

function sourcesOf(project: Project): Source[] {
  const { root, gitDir, state } = project;
  const ledger = debtPath(project);
  const named =
    (...names: string[]) =>
    (name: string): boolean =>
      names.includes(name);
  const running = (): string[] =>
    journal(project)
      .index(calls, { phases: ["running"] })
      .map(({ id }) => dirname(callFile(project, id, TRANSCRIPT)));
  const refs = (git: string): Source[] => [
    { topic: "refs", folders: () => [git], concerns: named("packed-refs") },
    {
      topic: "refs",
      folders: () => [...treeOf(join(git, "refs", "heads")), join(git, "reftable")],
      concerns: (name) => !name.endsWith(".lock"),
    },
  ];
  // A parent stands before its child, which it announces.
  return [
    { topic: "debts", folders: () => [root], concerns: named(basename(dirname(ledger))) },
    { topic: "debts", folders: () => [dirname(ledger)], concerns: named(basename(ledger)) },
    { topic: "debts", folders: () => treeOf(ledger), concerns: (name) => !name.startsWith(".") },
    { topic: "journal", folders: () => [dirname(state)], concerns: named(basename(state)) },
    { topic: "journal", folders: () => [state], concerns: (name) => name.startsWith("journal.") },
    { topic: "journal", folders: () => [claimsFolder(project)], concerns: () => true, factless: true },
    { topic: "transcript", folders: running, concerns: named(TRANSCRIPT) },
    ...(gitDir ? refs(gitDir) : []),
  ];
}

/** Tells listeners what has changed in a project. It watches only while somebody listens. */
export class Changes {
  readonly #project: Project;
  readonly #sources: (Source & { watched: Folders })[];
  readonly #listeners = new Set<(topics: Topic[]) => void>();
  readonly #pending = new Set<Topic>();
  /** Topics with a folder that cannot be watched, which are announced at every recheck instead. */
  readonly #blind = new Set<Topic>();
  #gathering: NodeJS.Timeout | undefined;
  #rechecking: NodeJS.Timeout | undefined;
  /** The newest fact that was announced. Undefined makes the next look announce the journal anyway. */
  #seq: number | undefined;

  constructor(project: Project) {
    this.#project = project;
    this.#sources = sourcesOf(project).map((source) => ({
      ...source,
      watched: new Folders(() => this.#blind.add(source.topic)),
    }));
  }

  /** Returns the way to stop. */
  listen(listener: Listener): () => void {
    if (this.#listeners.size === 0) {
      this.#hasNewFacts();
      for (const topic of ["debts", "journal", "transcript", "refs"] as const) this.#watch(topic);
      this.#rechecking = setInterval(() => this.#recheck(), RECHECK_MS).unref();
    }
    const tell = patient(listener);
    this.#listeners.add(tell);
    return () => {
      this.#listeners.delete(tell);
      if (this.#listeners.size > 0) return;
      clearInterval(this.#rechecking);
      clearTimeout(this.#gathering);
      this.#gathering = undefined;
      for (const { watched } of this.#sources) watched.set([], () => {});
    };
  }

  #recheck(): void {
    for (const topic of this.#blind) this.#pending.add(topic);
    this.#blind.clear();
    this.#note("journal");
  }

  #note(topic: Topic): void {
    this.#pending.add(topic);
    this.#gathering ??= setTimeout(() => this.#announce(), GATHER_MS).unref();
  }

  #announce(): void {
    this.#gathering = undefined;
    // A folder may have been made, and a call may have begun.
    if (this.#pending.has("debts")) this.#pending.add("journal");
    for (const topic of this.#pending) this.#watch(topic);
    if (this.#pending.has("journal") && this.#watch("transcript")) this.#pending.add("transcript");
    if (this.#hasNewFacts()) this.#pending.add("journal");
    else this.#pending.delete("journal");
    const topics = [...this.#pending];
    this.#pending.clear();
    if (topics.length > 0) for (const tell of this.#listeners) tell(topics);
  }

  #watch(topic: Topic): boolean {
    const sources = this.#sources.filter((source) => source.topic === topic);
    const grown = sources.map(({ folders, concerns, factless, watched }) =>
      watched.set(unlessFailing(folders, []), (name) => {
        if (factless) this.#seq = undefined;
        if (concerns(name)) this.#note(topic);
      }),
    );
    return grown.includes(true);
  }

  #hasNewFacts(): boolean {
    const before = this.#seq;
    this.#seq = unlessFailing(() => journal(this.#project).latest(), -1);
    return this.#seq !== before;
  }
}

/** A journal that cannot be read must not end the server. The page's next call reports it. */
function unlessFailing<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** A listener that has stopped reading costs four topics of memory, however much changes. */
function patient(listener: Listener): (topics: Topic[]) => Promise<void> {
  const waiting = new Set<Topic>();
  let busy = false;
  return async (topics) => {
    for (const topic of topics) waiting.add(topic);
    if (busy) return;
    busy = true;
    while (waiting.size > 0) {
      const next = [...waiting];
      waiting.clear();
      await listener(next);
    }
    busy = false;
  };
}
