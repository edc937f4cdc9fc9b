import { contracts, LIVE } from "../core/contract.ts";
import { journal } from "../store/journal.ts";
import { exhausted } from "./attempt.ts";
import type { Backlog } from "./backlog.ts";
import { claim } from "./claims.ts";
import { type Fleet, type Job, type Lane, recordOf } from "./job.ts";
import { clashes } from "./picker.ts";
import { type Waiting, waitingRow } from "./report.ts";
import { type Need, redTarget } from "./verdict.ts";

/** How many debts whose Regions are taken are passed over in search of a free one. */
const LOOKAHEAD = 500;

/** Decides which debts a run takes: new ones, and those that a run which is gone left under way. */
export class Intake {
  readonly waiting = new Map<string, Waiting>();
  /** The project checks that are red on the target. */
  red: string[] = [];

  readonly #fleet: Fleet;
  readonly #backlog: Backlog;
  /** Debts that need a person, and their round then. An answer starts a new one. */
  readonly #parked = new Map<string, number | undefined>();
  /** Debts that cannot help a red target. */
  readonly #deferred = new Set<string>();

  constructor(fleet: Fleet, backlog: Backlog) {
    this.#fleet = fleet;
    this.#backlog = backlog;
  }

  /** A contract whose debt can be claimed has no living run. */
  adopt(): [Job, Lane] | undefined {
    const { repo, plan } = this.#fleet;
    for (const [id, { contract, title }] of this.#backlog.bound) {
      this.#backlog.bound.delete(id);
      const release = !this.#isParked(id) && claim(repo, id);
      if (!release) continue;
      const now = journal(repo).get(contracts, contract);
      if (now?.state !== "open") {
        release();
        continue;
      }
      const names = plan.withoutChecks?.filter((name) => now.rules.checks.some((check) => check.name === name)) ?? [];
      if (names.length > 0) journal(repo).append(contracts, contract, { kind: "waived", names });
      const { turn, setback, failures } = recordOf(repo, id);
      const { region } = now.terms;
      const contested = setback?.contract === contract && setback.cause === "conflict" && !turn;
      const footing = contested ? "contested" : region.includes("**") ? "unknown" : "declared";
      const plannedChecks = now.plannedChecks;
      const terms = plannedChecks && { terms: { document: now.terms.document, plannedChecks } };
      const worker = turn?.worker ?? setback?.worker ?? "";
      const job: Job = {
        id,
        title,
        release,
        contract,
        region,
        footing,
        worker,
        attempt: failures + 1,
        reviews: 0,
        ...terms,
      };
      this.#take(id);
      return [job, turn?.contract === contract && turn.offered ? "check" : "work"];
    }
    return undefined;
  }

  /** The best-ranked debt that may start beside `active`. */
  async pick(active: Set<Job>): Promise<Job | undefined> {
    const { repo, executor } = this.#fleet;
    const backlog = this.#backlog;
    if (this.red.length === 0) this.#deferred.clear();
    let passed = 0;
    for (const id of backlog.ready()) {
      if (this.#deferred.has(id) || this.#isParked(id)) {
        backlog.skip(id);
        continue;
      }
      const candidate = await backlog.candidate(id);
      const { fault, fixes, title, region, footing, bare } = candidate;
      if (fault) this.#note(candidate, { cause: "refused", reason: fault, hint: `keiyaku debt show ${id}` });
      else if (this.red.length > 0 && fixes === "no") this.defer(candidate);
      else if (clashes(candidate, active)) {
        if (++passed < LOOKAHEAD) continue;
        return undefined;
      } else {
        const spent = executor.exhausted?.();
        if (spent) throw exhausted(spent);
        const release = claim(repo, id);
        if (release && this.#isFree(id)) {
          this.#take(id);
          const onTrial = this.red.length > 0 && fixes === "maybe";
          return {
            id,
            title,
            region,
            footing,
            bare,
            onTrial,
            release,
            contract: null,
            worker: "",
            attempt: 0,
            reviews: 0,
          };
        }
        release?.();
      }
      backlog.skip(id);
    }
    return undefined;
  }

  /** Keeps a debt back until the target is green. */
  defer(debt: { id: string; title: string }): void {
    if (this.red.length === 0) return;
    this.#deferred.add(debt.id);
    this.#note(debt, redTarget(this.red));
  }

  /** Leaves a debt alone until a person has done something about it. */
  park(job: Job, need: Need): void {
    const { round, plea } = recordOf(this.#fleet.repo, job.id);
    // The answer may have come already.
    if (plea || !["question", "gave-up"].includes(need.cause)) this.#parked.set(job.id, round);
    this.#note(job, need);
  }

  #note(debt: { id: string; title: string }, need: Need): void {
    this.waiting.set(debt.id, waitingRow(this.#fleet.repo, debt, need));
  }

  #take(id: string): void {
    this.#backlog.skip(id);
    this.#parked.delete(id);
    this.waiting.delete(id);
  }

  #isParked(id: string): boolean {
    return this.#parked.has(id) && this.#parked.get(id) === recordOf(this.#fleet.repo, id).round;
  }

  /** Another run may have dealt with it since the ranking was read. */
  #isFree(id: string): boolean {
    const { repo } = this.#fleet;
    const { settled, aside } = recordOf(repo, id);
    return !settled && !aside && journal(repo).count(contracts, { owner: id, phases: LIVE }) === 0;
  }
}
