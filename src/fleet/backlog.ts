import { contracts } from "../core/contract.ts";
import { readDebtFile } from "../debts/files.ts";
import { type Ledger, openDebts, readLedger } from "../debts/ledger.ts";
import { rankLedger } from "../debts/ranking.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { type Candidate, candidateOf } from "./picker.ts";
import type { Plan } from "./plan.ts";

/** The least time between two looks at the ledger while nothing happens. */
export const POLL_MS = 1000;
/** Each event in a run pays for reading this many debts again, which keeps the whole run linear. */
const DEBTS_PER_EVENT = 100;

/** The debts that a run might take, best first. */
export class Backlog {
  /** Open debts that the run was asked for. */
  open = new Set<string>();
  /** The live contracts that some run bound for them, by debt. */
  readonly bound = new Map<string, { contract: string; title: string }>();
  /** Nothing has happened since it was read. */
  fresh = false;

  readonly #repo: Repository;
  readonly #plan: Plan;
  readonly #wanted: Set<string> | null;
  readonly #known = new Map<string, Candidate>();
  #ready = new Map<string, string>();
  #files: Ledger["files"] = new Map();
  #events = 0;
  #dueAt = 0;

  constructor(repo: Repository, plan: Plan) {
    this.#repo = repo;
    this.#plan = plan;
    this.#wanted = plan.debts && new Set(plan.debts);
  }

  noteEvent(): void {
    this.#events++;
    this.fresh = false;
  }

  get due(): boolean {
    return performance.now() >= this.#dueAt || (!this.fresh && this.#events * DEBTS_PER_EVENT >= this.#files.size);
  }

  /** Sees debts that were added, unblocked or answered meanwhile, and contracts whose run may have died. */
  async read(): Promise<void> {
    const began = performance.now();
    const ledger = await readLedger(this.#repo);
    const wanted = ({ id }: { id: string }): boolean => this.#wanted?.has(id) ?? true;
    const open = openDebts(ledger).filter(wanted);
    const { rows } = rankLedger(this.#repo, ledger, { mode: this.#plan.mode });
    this.#ready = new Map(rows.filter(wanted).map(({ id, title }) => [id, title]));
    this.#files = ledger.files;
    this.open = new Set(open.map(({ id }) => id));
    this.bound.clear();
    for (const { id, title } of open) {
      const contract = ledger.holders.get(id);
      if (contract && journal(this.#repo).get(contracts, contract)?.byRun) this.bound.set(id, { contract, title });
    }
    for (const id of this.#known.keys()) if (!this.#ready.has(id)) this.#known.delete(id);
    this.#events = 0;
    this.fresh = true;
    this.#dueAt = performance.now() + Math.max(POLL_MS / 2, 20 * (performance.now() - began));
  }

  ready(): Iterable<string> {
    return this.#ready.keys();
  }

  async candidate(id: string): Promise<Candidate> {
    const read = () => readDebtFile(this.#repo, id, this.#files.get(id) as string);
    const candidate = this.#known.get(id) ?? (await candidateOf(id, this.#ready.get(id) ?? "", read));
    if (!candidate.fault) this.#known.set(id, candidate);
    return candidate;
  }

  /** Leaves a debt out until the next read. */
  skip(id: string): void {
    this.#ready.delete(id);
    this.#known.delete(id);
  }
}
