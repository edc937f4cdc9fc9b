import { abandonContract } from "../contracts/abandon.ts";
import { bindContract } from "../contracts/bind.ts";
import { deliverContract } from "../contracts/deliver.ts";
import { release } from "../contracts/release.ts";
import { type Contract, contracts } from "../core/contract.ts";
import { debtRecords } from "../core/debt-record.ts";
import { count, oneLine } from "../core/plain.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { briefFor } from "../workers/brief.ts";
import { workerFor } from "./escalation.ts";
import { announce, type Fleet, type Job, type Step } from "./job.ts";
import { type Failure, failure, type Need, refusedWork } from "./verdict.ts";

/** Has a worker try the job once, and offers what it did to the judge. */
export async function attempt(fleet: Fleet, job: Job): Promise<Step> {
  try {
    const step = await tryOnce(fleet, job);
    return (await landedMeanwhile(fleet, job)) ?? step;
  } catch (error) {
    const landed = await landedMeanwhile(fleet, job);
    if (landed) return landed;
    throw error;
  }
}

/** A worker can deliver and verify by itself. Once its work has landed, how its turn ends no longer matters. */
async function landedMeanwhile(fleet: Fleet, job: Job): Promise<Step | undefined> {
  const { repo } = fleet;
  const contract = job.contract === null ? undefined : journal(repo).get(contracts, job.contract);
  if (!contract?.landedAs) return undefined;
  await release({ ...repo, signal: new AbortController().signal }, contract.id);
  const kept = journal(repo).get(contracts, contract.id)?.kept;
  if (kept) announce(fleet, job, "waiting", `edits made after its delivery did not land, and are kept at ${kept}`);
  return { next: "landed", commit: contract.landedAs };
}

async function tryOnce(fleet: Fleet, job: Job): Promise<Step> {
  const { repo, plan, executor } = fleet;
  const failures = journal(repo).get(debtRecords, job.id)?.failures ?? 0;
  if (failures >= plan.attempts) return setAside(fleet, job, `It has already failed ${count(failures, "attempt")}.`);
  job.attempt = failures + 1;
  job.worker = workerFor(plan.workers, job.attempt, plan.attempts);
  const inPlace = job.contract !== null;
  job.contract ??= (
    await bindContract(repo, { debt: job.id, gates: plan.gates, withoutChecks: plan.withoutChecks })
  ).id;
  const contract = journal(repo).get(contracts, job.contract) as Contract;
  if (contract.lag) throw new Refusal("setup-failed", `A worktree could not be set up: ${contract.lag}`);

  announce(fleet, job, "working", `${job.worker} starts attempt ${job.attempt} of ${plan.attempts}`);
  const prompt = briefFor(contract, job.failure ? retryTask(job.failure, inPlace, job.kept) : undefined);
  job.failure = null;
  const turn = await executor.attempt(
    {
      key: `${contract.id}/work/${job.attempt}`,
      role: "work",
      debt: job.id,
      contract,
      worker: job.worker,
      attempt: job.attempt,
      prompt,
    },
    repo.signal,
  );
  const commit = journal(repo).get(contracts, contract.id)?.landedAs;
  if (commit) return { next: "landed", commit };
  if (turn.how === "unavailable" || turn.how === "exhausted")
    throw new Refusal("unavailable", `${job.worker} cannot work: ${turn.reason}`);
  if (turn.how === "killed") return setAside(fleet, job, turn.reason);
  if (turn.how === "failed") return fail(fleet, job, failure("crash", `The worker failed: ${turn.reason}`));

  try {
    const { landedAs } = await deliverContract(repo, contract.id, { includeDirty: true, proofOrReview: true });
    if (landedAs) return { next: "landed", commit: landedAs };
  } catch (error) {
    const refused = refusedWork(asRefusal(error));
    if (!refused) throw error;
    const said = oneLine(turn.answer, 120);
    return fail(fleet, job, said ? { ...refused, reason: `${refused.reason} (the worker said "${said}")` } : refused);
  }
  announce(fleet, job, "delivered", `${job.worker} delivered; checking`);
  return { next: "train" };
}

/** Counts a failed attempt and decides where the next one starts, if there is one. */
export async function fail(fleet: Fleet, job: Job, failed: Failure): Promise<Step> {
  const { repo, plan } = fleet;
  const { reason } = failed;
  const fact = { kind: "attempt-failed", contract: job.contract as string, worker: job.worker, reason } as const;
  const { failures } = journal(repo).append(debtRecords, job.id, fact);
  job.failure = failed;
  if (failed.kind === "conflict") job.footing = "contested";
  announce(fleet, job, "failed", reason);
  if (failures >= plan.attempts) return setAside(fleet, job, `${count(failures, "attempt")} failed. Last: ${reason}`);
  // Work that conflicts needs the target as it is now, and a new worker should not have to undo what another did.
  if (failed.kind === "conflict" || workerFor(plan.workers, failures + 1, plan.attempts) !== job.worker) {
    await giveUp(repo, job, reason);
  }
  return { next: "retry" };
}

/** Ends the job's contract, which frees its debt and keeps its work under a ref. */
export async function giveUp(repo: Repository, job: Job, reason: string): Promise<void> {
  if (job.contract === null) return;
  // Work is put away safely even when the run was interrupted.
  const steady = { ...repo, signal: new AbortController().signal };
  const { kept } = await abandonContract(steady, job.contract, reason);
  if (job.failure?.kind !== "empty-change") job.kept = kept ?? job.kept;
  job.contract = null;
}

async function setAside({ repo }: Fleet, job: Job, reason: string): Promise<Step> {
  await giveUp(repo, job, reason);
  journal(repo).append(debtRecords, job.id, { kind: "set-aside", reason, kept: job.kept });
  return { next: "person", need: asideNeed(job.id, reason) };
}

export function asideNeed(debt: string, reason: string): Need {
  return { cause: "set-aside", reason, hint: `keiyaku run ${debt}` };
}

function retryTask({ evidence }: Failure, inPlace: boolean, kept: string | null): string {
  const start = inPlace
    ? "Your last attempt was not accepted. Its work is still in this worktree: correct it."
    : `An earlier attempt was not accepted. This worktree is a clean start${kept ? `; that work is at ${kept}` : ""}.`;
  return `${start}\n\nWhat went wrong:\n\n${evidence.replace(/^/gm, "    ")}`;
}
