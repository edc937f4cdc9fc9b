import { bindContract } from "../contracts/bind.ts";
import { hasWorktree } from "../contracts/candidate.ts";
import { deliverContract } from "../contracts/deliver.ts";
import { runningCalls } from "../contracts/release.ts";
import type { Contract } from "../core/contract.ts";
import { type DebtRecord, debtRecords } from "../core/debt-record.ts";
import { count, fenced } from "../core/plain.ts";
import { pleaIn } from "../core/plea.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { parseTerms } from "../core/terms.ts";
import { journal } from "../store/journal.ts";
import { briefFor } from "../workers/brief.ts";
import { killCall } from "../workers/calls.ts";
import { workerFor } from "./escalation.ts";
import type { Turn } from "./executor.ts";
import { announce, contractOf, type Fleet, type Job, recordOf, type Step } from "./job.ts";
import { planTerms } from "./planner.ts";
import { hasRedCheck } from "./red.ts";
import { fail, giveUp, keptWork, setAside } from "./setback.ts";
import { failure, pleaNeed } from "./verdict.ts";

/** Has a worker try the job once. Repeated after a stop, it finds the same contract and the same call. */
export async function attempt(fleet: Fleet, job: Job): Promise<Step> {
  const { repo, plan, executor } = fleet;
  const record = recordOf(repo, job.id);
  const { failures, round = 0, plea } = record;
  if (plea?.contract === job.contract) return heed(fleet, job);
  if (failures >= plan.attempts) return setAside(fleet, job, `It has already failed ${count(failures, "attempt")}.`);
  const begun = record.turn?.contract === job.contract ? record.turn.worker : undefined;
  job.attempt = failures + 1;
  job.worker = begun && plan.workers.includes(begun) ? begun : workerFor(plan.workers, job.attempt, plan.attempts);
  await clearWay(fleet, job, record, begun);
  const early = job.contract === null ? await bind(fleet, job) : undefined;
  if (early) return early;

  const contract = contractOf(repo, job) as Contract;
  if (contract.lag) {
    await giveUp(repo, job, "Its worktree could not be set up.");
    throw new Refusal("setup-failed", `A worktree could not be set up: ${contract.lag}`);
  }
  const conflicted = !begun && record.setback?.contract === contract.id && record.setback.cause === "conflict";
  const conflicts = conflicted ? await startMerge(fleet, contract) : undefined;
  const { worker } = job;
  if (begun !== worker) journal(repo).append(debtRecords, job.id, { kind: "started", contract: contract.id, worker });
  if (conflicted && !conflicts) return { next: "check" };

  announce(
    fleet,
    job,
    "working",
    `${worker} ${begun ? "resumes" : "starts"} attempt ${job.attempt} of ${plan.attempts}`,
  );
  const prompt = briefFor(contract, taskFor(record, contract, keptWork(repo, job.id), conflicts));
  const key = `work ${contract.id} ${round} ${worker}`;
  const resume = record.worked === contract.id || record.setback?.contract === contract.id;
  const order = { key, role: "work", worker, prompt, debt: job.id, contract, attempt: job.attempt, resume } as const;
  const turn = await executor.attempt(order, repo.signal);
  const commit = contractOf(repo, job)?.landedAs;
  if (commit) return { next: "landed", commit };
  const ended = served(worker, turn);
  if (ended.how === "killed") return setAside(fleet, job, ended.reason);
  if (ended.how === "failed") return fail(fleet, job, failure("crash", `The worker failed: ${ended.reason}`));
  job.said = ended.answer;
  const pleaded = pleaIn(ended.answer);
  if (!pleaded) return { next: "check" };
  journal(repo).append(debtRecords, job.id, { kind: "pleaded", contract: contract.id, worker, plea: pleaded });
  return heed(fleet, job);
}

/** A turn that could not be had is no fault of the work, and stops the run. */
export function served(worker: string, turn: Turn): Extract<Turn, { how: "answered" | "failed" | "killed" }> {
  if (turn.how === "unavailable") throw new Refusal("unavailable", `${worker} cannot work: ${turn.reason}`);
  if (turn.how === "exhausted") throw exhausted(turn.reason);
  return turn;
}

export function exhausted(reason: string): Refusal {
  return new Refusal("exhausted", reason, { hint: "keiyaku run" });
}

/** A new worker should not have to undo what another did, nor share a worktree with it. */
async function clearWay({ repo }: Fleet, job: Job, { setback }: DebtRecord, begun: string | undefined): Promise<void> {
  const contract = contractOf(repo, job);
  if (contract?.state !== "open") return;
  if (!begun && setback?.contract === contract.id && setback.worker !== job.worker) {
    await giveUp(repo, job, setback.reason);
  } else if (!hasWorktree(repo, contract)) {
    await giveUp(repo, job, "Its worktree is missing.");
  } else if (begun && begun !== job.worker) {
    for (const call of await runningCalls(repo, contract.id)) await killCall(repo, call);
  }
}

/** Gives the job a contract, or else says where it goes instead. */
async function bind(fleet: Fleet, job: Job): Promise<Step | undefined> {
  const { repo, plan } = fleet;
  if (job.onTrial && !(await hasRedCheck(fleet, job.id))) return { next: "defer" };
  job.onTrial = false;
  if (plan.planner && job.bare && !job.terms) return draft(fleet, job, plan.planner);
  const { gates, withoutChecks } = plan;
  job.contract = (await bindContract(repo, { debt: job.id, gates, withoutChecks, byRun: true, ...job.terms })).id;
  return undefined;
}

async function draft(fleet: Fleet, job: Job, planner: string): Promise<Step> {
  announce(fleet, job, "planning", `${planner} drafts its terms`);
  const drafted = await planTerms(fleet, job);
  if ("need" in drafted) return { next: "person", need: drafted.need };
  if ("turn" in drafted) {
    const turn = served(planner, drafted.turn);
    return setAside(fleet, job, `${planner} drafted no terms. ${"reason" in turn ? turn.reason : ""}`.trim());
  }
  job.terms = drafted;
  job.region = parseTerms(drafted.document).region;
  if (job.footing === "unknown" && !job.region.includes("**")) job.footing = "declared";
  // Now that its Region is known, it may have to wait for its turn.
  return { next: "work" };
}

/** Starts merging the target into the worktree. Gives the conflicts, or nothing if there no longer are any. */
async function startMerge({ repo }: Fleet, { id }: Contract): Promise<string[] | undefined> {
  try {
    await deliverContract(repo, id, { includeDirty: true, proofOrReview: true, materializeConflict: true });
    return undefined;
  } catch (error) {
    const { kind, code, about } = asRefusal(error);
    if (code === "conflict") return about.slice(0, 100);
    if (kind !== "refused" || code === "cancelled") throw error;
    // The next stage meets the same refusal, and knows whom to blame.
    return undefined;
  }
}

/** A question keeps its contract, so that the answer finds the work in place. */
async function heed(fleet: Fleet, job: Job): Promise<Step> {
  const plea = recordOf(fleet.repo, job.id).plea;
  if (!plea) return { next: "work" };
  const need = pleaNeed(job.id, plea);
  if (plea.kind === "give-up") await setAside(fleet, job, need.reason);
  return { next: "person", need };
}

function taskFor(record: DebtRecord, { id, target }: Contract, kept: string | null, conflicts?: string[]): string {
  const { setback, worked, answers = [] } = record;
  const parts: string[] = [];
  if (setback?.contract === id && setback.cause === "conflict") {
    parts.push(
      `${target} has moved, and your work conflicts with it. A merge of ${target} is started in this worktree. ` +
        "Resolve its conflicts so that both changes hold, and do not abort it.",
      conflicts ? fenced("", conflicts.join("\n")) : "",
    );
  } else if (setback) {
    const start =
      setback.contract === id
        ? "Your last attempt was not accepted. Its work is still in this worktree: correct it."
        : "An earlier attempt was not accepted.";
    parts.push(start, "What went wrong:", (setback.evidence ?? setback.reason).replace(/^/gm, "    "));
  } else if (worked === id) parts.push("Your earlier work is still in this worktree: go on from it.");
  if (kept) parts.push(`This worktree was a clean start; earlier work is at ${kept}`);
  for (const { plea, answer } of answers) {
    const lead = plea.kind === "question" ? "This was asked:" : "The work was given up for this reason:";
    parts.push(lead, fenced("", plea.text.trimEnd()), "A person answered:", fenced("", answer.trimEnd()));
  }
  return parts.filter(Boolean).join("\n\n");
}
