import { debtRecords } from "../core/debt-record.ts";
import { journal } from "../store/journal.ts";
import type { Fleet } from "./job.ts";
import { leftovers } from "./leftovers.ts";
import type { RunReport } from "./report.ts";
import { Scheduler } from "./scheduler.ts";

/** Works through the plan's debts until none is left that it can take. */
export async function runFleet(fleet: Fleet): Promise<RunReport> {
  const { repo, plan, executor } = fleet;
  for (const worker of plan.workers) await executor.admit(worker, "work");
  // Naming a debt that was set aside is a person's decision to try again.
  for (const id of plan.debts ?? []) {
    if (journal(repo).get(debtRecords, id)?.aside) journal(repo).append(debtRecords, id, { kind: "reopened" });
  }
  // A line for every check of every train would bury what happens to the debts.
  const progress: typeof repo.progress = (step) => step.event === "check" || repo.progress(step);
  const scheduler = new Scheduler({ ...fleet, repo: { ...repo, progress } });
  await scheduler.run();
  const { landed, waiting, stopped, checkRuns } = scheduler;
  const seen = new Set([...landed.map(({ id }) => id), ...waiting.keys()]);
  const earlier = stopped ? [] : await leftovers(repo, plan, seen);
  // A person may have reviewed a delivery while the run went on.
  const unsettled = [...waiting.values()].filter(({ id }) => !journal(repo).get(debtRecords, id)?.settled);
  return { landed, needsPerson: [...unsettled, ...earlier], stopped: stopped?.toJSON() ?? null, checkRuns };
}
