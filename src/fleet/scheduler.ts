import { runTrain } from "../contracts/train.ts";
import { asRefusal, type Refusal } from "../core/refusal.ts";
import { attempt, fail, giveUp } from "./attempt.ts";
import { announce, type Fleet, type Job, type Step } from "./job.ts";
import { heldByRed } from "./leftovers.ts";
import { candidates, claim, clashes } from "./picker.ts";
import { type Landed, landedRow, type Waiting, waitingRow } from "./report.ts";
import { redTarget, verdictOn } from "./verdict.ts";

/**
 * Keeps the workers busy and one train running beside them. Attempts and trains only queue what they found;
 * the loop alone changes the state, so nothing shifts under it while it picks.
 */
export class Scheduler {
  readonly landed: Landed[] = [];
  readonly waiting = new Map<string, Waiting>();
  checkRuns = 0;
  /** Why no more work is started. */
  stopped: Refusal | undefined;

  readonly #fleet: Fleet;
  readonly #candidates: ReturnType<typeof candidates>;
  /** Jobs that hold their Region: at work, or waiting for a worker or a train. */
  readonly #active = new Set<Job>();
  /** No debt is taken twice, whatever its file says afterwards. */
  readonly #taken = new Set<string>();
  readonly #retries = new Set<Job>();
  readonly #delivered: Job[] = [];
  /** Deliveries that a red target holds. They join every later train, as several fixes may be needed. */
  readonly #held: Job[] = [];
  readonly #finished: (() => void)[] = [];
  #redChecks: string[] = [];
  #working = 0;
  #training = false;
  #wake = (): void => {};

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#candidates = candidates(fleet.repo, fleet.plan);
  }

  async run(): Promise<void> {
    const { repo } = this.#fleet;
    for (;;) {
      for (const apply of this.#finished.splice(0)) apply();
      if (repo.signal.aborted) this.#stop(repo.signal.reason);
      else if (!this.#training && this.#delivered.length > 0) this.#startTrain();
      await this.#fill().catch((error) => this.#stop(error));
      if (this.#working === 0 && !this.#training) break;
      if (this.#finished.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    for (const job of this.#retries) await this.#drop(job);
    for (const job of [...this.#active, ...this.#held]) job.release();
  }

  async #fill(): Promise<void> {
    const full = (): boolean => this.stopped !== undefined || this.#working >= this.#fleet.plan.jobs;
    for (const job of this.#retries) {
      const underWay = [...this.#active].filter((other) => !this.#retries.has(other));
      if (full() || (job.contract === null && clashes(job, underWay))) continue;
      this.#retries.delete(job);
      this.#startAttempt(job);
    }
    if (full()) return;
    for await (const candidate of this.#candidates()) {
      const { id, fault, mayFix } = candidate;
      if (this.#taken.has(id)) continue;
      if (fault) {
        this.waiting.set(
          id,
          waitingRow(candidate, { cause: "refused", reason: fault, hint: `keiyaku debt show ${id}` }),
        );
      } else if (this.#redChecks.length > 0 && !mayFix) {
        this.waiting.set(id, waitingRow(candidate, redTarget(this.#redChecks)));
      } else if (!clashes(candidate, this.#active)) {
        const release = claim(this.#fleet.repo, id);
        if (!release) continue;
        const job = { ...candidate, release, contract: null, worker: "", attempt: 0, failure: null, kept: null };
        this.#taken.add(id);
        this.waiting.delete(id);
        this.#startAttempt(job);
        if (full()) return;
      }
    }
  }

  #startAttempt(job: Job): void {
    this.#active.add(job);
    this.#working++;
    void attempt(this.#fleet, job)
      .catch((error) => this.#broke(job, error))
      .then((step) =>
        this.#queue(() => {
          this.#working--;
          this.#advance(job, step);
        }),
      );
  }

  #startTrain(): void {
    this.#training = true;
    void this.#train([...this.#held.splice(0), ...this.#delivered.splice(0)])
      .catch((error) => this.#stop(error))
      .then(() => this.#queue(() => (this.#training = false)));
  }

  async #train(jobs: Job[]): Promise<void> {
    const byContract = new Map(jobs.map((job) => [job.contract as string, job]));
    const { repo } = this.#fleet;
    const { rows, runs } = await runTrain(repo, [...heldByRed(repo), ...byContract.keys()]);
    this.checkRuns += runs;
    for (const receipt of rows) {
      const job = byContract.get(receipt.id);
      if (!job) continue;
      const verdict = verdictOn(receipt);
      let step: Step;
      if (verdict.kind === "landed") step = { next: "landed", commit: verdict.commit };
      else if (verdict.kind === "failed") step = await fail(this.#fleet, job, verdict.failure);
      else if (verdict.need.cause !== "red-target") step = { next: "person", need: verdict.need };
      else step = { next: "hold", need: verdict.need, checks: receipt.redOnTarget };
      this.#queue(() => this.#advance(job, step));
    }
  }

  #advance(job: Job, step: Step): void {
    const wasHeld = this.waiting.delete(job.id);
    if (step.next === "train" || step.next === "retry") {
      this.#active.add(job);
      if (step.next === "train") this.#delivered.push(job);
      else this.#retries.add(job);
      return;
    }
    this.#active.delete(job);
    if (step.next === "landed") {
      this.#redChecks = [];
      this.landed.push(landedRow(job, step.commit));
      announce(this.#fleet, job, "landed", `landed as ${step.commit.slice(0, 7)}`);
    } else if (step.next !== "leave") {
      this.waiting.set(job.id, waitingRow(job, step.need));
      const text = step.need.cause === "set-aside" ? "set aside" : step.need.reason;
      if (!wasHeld) announce(this.#fleet, job, "waiting", text);
    }
    if (step.next === "hold") {
      this.#redChecks = step.checks;
      this.#held.push(job);
    } else job.release();
  }

  /** An error that is no verdict on the work. It costs no attempt. */
  async #broke(job: Job, error: unknown): Promise<Step> {
    const { kind, code, message, hint } = asRefusal(error);
    if (code === "debt-held" || code === "debt-closed") return { next: "leave" };
    // The debt's own terms were checked when it was picked, so what stops one binding would stop them all.
    const general = kind !== "refused" || job.contract === null || /^(cancelled|unavailable|setup-failed)$/.test(code);
    if (!general) return { next: "person", need: { cause: "refused", reason: message, hint: hint ?? null } };
    this.#stop(error);
    await this.#drop(job);
    return { next: "leave" };
  }

  /** Frees an unfinished job's debt for the next run. */
  async #drop(job: Job): Promise<void> {
    const reason = `The run stopped: ${this.stopped?.message}`;
    await giveUp(this.#fleet.repo, job, reason).catch((error) => this.#stop(error));
    if (job.kept) announce(this.#fleet, job, "waiting", `stopped; its work is kept at ${job.kept}`);
  }

  #stop(error: unknown): void {
    this.stopped ??= asRefusal(error);
  }

  #queue(apply: () => void): void {
    this.#finished.push(apply);
    this.#wake();
  }
}
