import { abandonContract } from "../contracts/abandon.ts";
import { contracts } from "../core/contract.ts";
import { debtRecords } from "../core/debt-record.ts";
import { count } from "../core/plain.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { announce, contractOf, type Fleet, type Job, recordOf, type Step } from "./job.ts";
import { asideNeed, type Failure } from "./verdict.ts";

/** Sends work back. That costs an attempt, except for a debt's first conflict, which is nobody's fault. */
export async function fail(fleet: Fleet, job: Job, { kind: cause, reason, evidence }: Failure): Promise<Step> {
  const { repo, plan } = fleet;
  const free = cause === "conflict" && !recordOf(repo, job.id).handedBack;
  const { failures } = journal(repo).append(debtRecords, job.id, {
    kind: free ? "handed-back" : "attempt-failed",
    ...{ contract: job.contract as string, worker: job.worker, reason, cause, evidence },
    claimed: cause !== "crash" && cause !== "conflict",
  });
  if (cause === "conflict") job.footing = "contested";
  job.reviews = 0;
  announce(fleet, job, "failed", free ? `${reason} It goes back at no cost.` : reason);
  if (failures < plan.attempts) return { next: "work" };
  return setAside(fleet, job, `${count(failures, "attempt")} failed. Last: ${reason}`);
}

/** Ends the job's contract, which frees its debt. Gives the ref that keeps its work. */
export async function giveUp(repo: Repository, job: Job, reason: string): Promise<string | null> {
  if (job.contract === null) return null;
  // Work is put away safely even when the run was interrupted.
  const { kept } = await abandonContract({ ...repo, signal: new AbortController().signal }, job.contract, reason);
  job.contract = null;
  return kept;
}

export async function setAside({ repo }: Fleet, job: Job, reason: string): Promise<Step> {
  const { setback } = recordOf(repo, job.id);
  const empty = setback?.cause === "empty-change" && setback.contract === contractOf(repo, job)?.id;
  const last = await giveUp(repo, job, reason);
  const kept = (!empty && last) || keptWork(repo, job.id);
  journal(repo).append(debtRecords, job.id, { kind: "set-aside", reason, kept });
  return { next: "person", need: asideNeed(job.id, reason) };
}

/** The ref that keeps the newest work on a debt that was given up. */
export function keptWork(repo: Repository, debt: string): string | null {
  const { worked } = recordOf(repo, debt);
  return (worked && journal(repo).get(contracts, worked)?.kept) || null;
}
