import { debtRecords } from "../core/debt-record.ts";
import { type Page, page } from "../core/page.ts";
import { findDebt } from "../debts/ledger.ts";
import { journal } from "../store/journal.ts";
import { Backlog } from "./backlog.ts";
import { workerFor } from "./escalation.ts";
import type { Fleet } from "./job.ts";
import { type Candidate, candidateOf, clashes } from "./picker.ts";
import { admitAll } from "./plan.ts";

export interface Preview extends Page<Pick<Candidate, "id" | "title" | "region" | "fault"> & { startsNow: boolean }> {
  dryRun: true;
  jobs: number;
  /** The worker of each attempt. */
  schedule: string[];
  reviewer: string | null;
  planner: string | null;
  /** Contracts that an earlier run bound. Unless it is still going, this one would carry them on. */
  resumes: string[];
}

/** What a run would start with. It changes nothing. */
export async function previewRun({ repo, plan, executor }: Fleet, limit: number): Promise<Preview> {
  await admitAll(plan, executor);
  const backlog = new Backlog(repo, plan);
  await backlog.read();
  const ready: Candidate[] = [];
  for (const id of backlog.ready()) ready.push(await backlog.candidate(id));
  for (const id of plan.debts ?? []) {
    const debt = journal(repo).get(debtRecords, id)?.aside && (await findDebt(repo, id));
    if (debt?.state === "open") ready.push(await candidateOf(id, debt.title, async () => debt));
  }
  const first: Candidate[] = [];
  const rows = ready.map((candidate) => {
    const { id, title, region, fault } = candidate;
    const startsNow = !fault && first.length < plan.jobs && !clashes(candidate, first);
    if (startsNow) first.push(candidate);
    return { id, title, region, fault, startsNow };
  });
  const schedule = Array.from({ length: plan.attempts }, (_, at) => workerFor(plan.workers, at + 1, plan.attempts));
  const { jobs, reviewer = null, planner = null } = plan;
  const resumes = [...backlog.bound.values()].map(({ contract }) => contract);
  return { dryRun: true, jobs, schedule, reviewer, planner, resumes, ...page(rows, limit) };
}
