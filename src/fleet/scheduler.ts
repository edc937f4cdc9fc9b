import { release } from "../contracts/release.ts";
import { runTrain } from "../contracts/train.ts";
import { asRefusal, type Refusal } from "../core/refusal.ts";
import { attempt } from "./attempt.ts";
import { Backlog, POLL_MS } from "./backlog.ts";
import { Intake } from "./intake.ts";
import { announce, contractOf, type Fleet, type Job, type Lane, type Step } from "./job.ts";
import { heldByRed } from "./leftovers.ts";
import { follow, haveReviewed, offer } from "./offer.ts";
import { clashes } from "./picker.ts";
import { redWatch } from "./red.ts";
import { type Landed, landedRow, waitingRow } from "./report.ts";

/** How many jobs, beyond those in slots, may wait for a train. Each holds a worktree. */
const MOST_QUEUED = 32;
/** Refusals that say nothing of the debt in hand. */
const GENERAL = /^(cancelled|unavailable|exhausted|setup-failed)$/;

/**
 * Keeps the workers busy, with checks, reviews and one train beside them. These only queue what they found;
 * the loop alone changes the state, so nothing shifts under it while it picks.
 */
export class Scheduler {
  readonly landed: Landed[] = [];
  readonly intake: Intake;
  /** Debts whose contracts stay open for the next run. */
  readonly unfinished: string[] = [];
  checkRuns = 0;
  /** Why no more paid work is started. */
  stopped: Refusal | undefined;

  readonly #fleet: Fleet;
  readonly #backlog: Backlog;
  readonly #redChecks: () => Promise<string[]>;
  /** Jobs that hold their Region: in a stage, or queued for one. */
  readonly #active = new Set<Job>();
  readonly #queued = { work: new Set<Job>(), check: new Set<Job>(), review: new Set<Job>(), train: new Set<Job>() };
  readonly #busy = { work: 0, check: 0, review: 0, train: 0 };
  /** Deliveries that a red target holds. They join every later train, as several fixes may be needed. */
  readonly #held: Job[] = [];
  readonly #finished: (() => void)[] = [];
  #wake = (): void => {};

  constructor({ repo, ...rest }: Fleet) {
    // A line for every check of every train would bury what happens to the debts.
    const progress: typeof repo.progress = (step) =>
      step.event === "check" || repo.progress({ ...step, ...this.#tally() });
    this.#fleet = { ...rest, repo: { ...repo, progress } };
    this.#backlog = new Backlog(repo, rest.plan);
    this.#redChecks = redWatch(this.#fleet);
    this.intake = new Intake(this.#fleet, this.#backlog);
  }

  async run(): Promise<void> {
    const { signal } = this.#fleet.repo;
    const poll = setInterval(() => this.#wake(), POLL_MS);
    for (;;) {
      for (const apply of this.#finished.splice(0)) apply();
      if (signal.aborted) this.#stop(signal.reason);
      else await this.#fill().catch((error) => this.#stop(error));
      if (this.#finished.length > 0) continue;
      if (this.#idle && (this.stopped || this.#backlog.fresh)) break;
      if (!this.#idle) await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    clearInterval(poll);
    for (const job of this.#active) this.#advance(job, { next: "leave" });
    for (const job of this.#held) job.release();
  }

  get #idle(): boolean {
    return Object.values(this.#busy).every((count) => count === 0);
  }

  #tally(): object {
    const waiting = this.intake.waiting.size;
    const totals = { landed: this.landed.length, waiting, open: Math.max(0, this.#backlog.open.size - waiting) };
    return { spent: this.#fleet.executor.spent?.(), totals };
  }

  async #fill(): Promise<void> {
    const { jobs } = this.#fleet.plan;
    const hasRoom = (): boolean => this.#active.size < 3 * jobs + MOST_QUEUED;
    const hasSlot = (): boolean => this.#busy.work < jobs && this.#queued.work.size < jobs && hasRoom();
    this.#startQueued();
    if (this.stopped || !hasSlot()) return;
    if (this.#backlog.due || this.#idle) await this.#backlog.read();
    while (hasRoom()) {
      const adopted = this.intake.adopt();
      if (!adopted) break;
      this.#advance(adopted[0], { next: adopted[1] });
    }
    const wasRed = this.intake.red.length > 0;
    this.intake.red = await this.#redChecks();
    if (wasRed && this.intake.red.length === 0) {
      for (const job of this.#held.splice(0)) this.#advance(job, { next: "train" });
      await this.#backlog.read();
    }
    this.#startQueued();
    while (hasSlot() && !this.#fleet.repo.signal.aborted) {
      const job = await this.intake.pick(this.#active);
      if (!job) return;
      this.#active.add(job);
      this.#start(job, "work");
    }
  }

  /** After a stop, work that is paid for is still checked and landed. */
  #startQueued(): void {
    for (const lane of this.stopped ? (["check"] as const) : (["check", "review", "work"] as const)) {
      for (const job of this.#queued[lane]) {
        if (this.#busy[lane] >= this.#fleet.plan.jobs) break;
        if (lane !== "work" || !this.#mustWait(job)) this.#start(job, lane);
      }
    }
    if (this.#busy.train > 0 || this.#queued.train.size === 0) return;
    const jobs = [...this.#held.splice(0), ...this.#queued.train];
    this.#queued.train.clear();
    this.#busy.train++;
    void this.#train(jobs).then(() => this.#queue(() => this.#busy.train--));
  }

  /** A merge is worth resolving only once nothing else can land across it. */
  #mustWait(job: Job): boolean {
    if (job.contract !== null && job.footing !== "contested") return false;
    return clashes(
      job,
      [...this.#active].filter((other) => !this.#queued.work.has(other)),
    );
  }

  #start(job: Job, lane: Lane): void {
    this.#queued[lane].delete(job);
    this.#busy[lane]++;
    const stage = { work: attempt, check: offer, review: haveReviewed }[lane];
    void this.#settle(job, () => stage(this.#fleet, job, (runs) => (this.checkRuns += runs))).then((step) =>
      this.#queue(() => {
        this.#busy[lane]--;
        this.#advance(job, step);
      }),
    );
  }

  async #train(jobs: Job[]): Promise<void> {
    const { repo } = this.#fleet;
    const riders = new Map(jobs.map((job) => [job.contract as string, job]));
    for (const job of jobs) if (this.#active.has(job)) announce(this.#fleet, job, "landing", "joins a train");
    const ride = async () => runTrain(repo, [...heldByRed(repo), ...riders.keys()]);
    const train = await ride().catch((error) => this.#stop(error));
    this.checkRuns += train?.runs ?? 0;
    for (const receipt of train?.rows ?? []) {
      const job = riders.get(receipt.id);
      if (!job) continue;
      riders.delete(receipt.id);
      const step = await this.#settle(job, () => follow(this.#fleet, job, receipt));
      this.#queue(() => this.#advance(job, step));
    }
    for (const job of riders.values()) {
      const step = await this.#settle(job, async () => ({ next: "leave" }));
      this.#queue(() => this.#advance(job, step));
    }
  }

  /** A worker or a person can land a contract at any time. Once it has landed, how a stage ends no longer matters. */
  async #settle(job: Job, stage: () => Promise<Step>): Promise<Step> {
    const { repo } = this.#fleet;
    const step = await stage().catch((error) => asRefusal(error));
    try {
      const contract = contractOf(repo, job);
      if (!contract?.landedAs) return "next" in step ? step : this.#broke(job, step);
      if (contract.worktreeState !== "released")
        await release({ ...repo, signal: new AbortController().signal }, contract.id);
      const kept = contractOf(repo, job)?.kept;
      if (kept)
        announce(this.#fleet, job, "waiting", `edits made after its delivery did not land, and are kept at ${kept}`);
      return { next: "landed", commit: contract.landedAs };
    } catch (error) {
      this.#stop(error);
      return { next: "leave" };
    }
  }

  /** An error that is no verdict on the work. It costs no attempt. */
  #broke(job: Job, refusal: Refusal): Step {
    const { kind, code, message, hint } = refusal;
    if (code === "debt-held" || code === "debt-closed") return { next: "leave" };
    // The debt's own terms were checked when it was picked, so what stops one binding would stop them all.
    const general = kind !== "refused" || GENERAL.test(code) || (job.contract === null && !/debt|terms/.test(code));
    if (!general) return { next: "person", need: { cause: "refused", reason: message, hint: hint ?? null } };
    this.#stop(refusal);
    return { next: "leave" };
  }

  #advance(job: Job, step: Step): void {
    const { intake } = this;
    const wasHeld = intake.waiting.delete(job.id);
    this.#backlog.noteEvent();
    if (Object.hasOwn(this.#queued, step.next)) {
      this.#active.add(job);
      this.#queued[step.next as Lane].add(job);
      return;
    }
    this.#active.delete(job);
    if (step.next === "hold") this.#held.push(job);
    else job.release();
    if (step.next === "landed") {
      this.#backlog.open.delete(job.id);
      this.landed.push(landedRow(job, step.commit));
      announce(this.#fleet, job, "landed", `landed as ${step.commit.slice(0, 7)}`);
    } else if ("need" in step) {
      if (step.next === "person") intake.park(job, step.need);
      else intake.waiting.set(job.id, waitingRow(this.#fleet.repo, job, step.need));
      const text = step.need.cause === "set-aside" ? "set aside" : step.need.reason;
      if (!wasHeld) announce(this.#fleet, job, "waiting", text);
    } else if (step.next === "defer") intake.defer(job);
    else if (job.contract !== null) {
      this.unfinished.push(job.id);
      announce(this.#fleet, job, "waiting", `stopped; the next run resumes ${job.contract}`);
    }
  }

  #stop(error: unknown): undefined {
    this.stopped ??= asRefusal(error);
  }

  #queue(apply: () => void): void {
    this.#finished.push(apply);
    this.#wake();
  }
}
