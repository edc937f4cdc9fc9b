import { debtRecords } from "../core/debt-record.ts";
import { type Page, page } from "../core/page.ts";
import { findDebt } from "../debts/ledger.ts";
import { journal } from "../store/journal.ts";
import { workerFor } from "./escalation.ts";
import type { Fleet } from "./job.ts";
import { type Candidate, candidateOf, candidates, clashes } from "./picker.ts";

export interface Preview extends Page<Pick<Candidate, "id" | "title" | "region" | "fault"> & { startsNow: boolean }> {
  dryRun: true;
  jobs: number;
  /** The worker of each attempt. */
  schedule: string[];
}

/** What a run would start with. It changes nothing. */
export async function previewRun({ repo, plan, executor }: Fleet, limit: number): Promise<Preview> {
  for (const worker of plan.workers) await executor.admit(worker, "work");
  const ready: Candidate[] = [];
  for await (const candidate of candidates(repo, plan)()) ready.push(candidate);
  for (const id of plan.debts ?? []) {
    const debt = journal(repo).get(debtRecords, id)?.aside && (await findDebt(repo, id));
    if (debt?.state === "open") ready.push(await candidateOf(repo, id, debt.title));
  }
  const first: Candidate[] = [];
  const rows = ready.map((candidate) => {
    const { id, title, region, fault } = candidate;
    const startsNow = !fault && first.length < plan.jobs && !clashes(candidate, first);
    if (startsNow) first.push(candidate);
    return { id, title, region, fault, startsNow };
  });
  const schedule = Array.from({ length: plan.attempts }, (_, at) => workerFor(plan.workers, at + 1, plan.attempts));
  return { dryRun: true, jobs: plan.jobs, schedule, ...page(rows, limit) };
}
