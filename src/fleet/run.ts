import { withChecker } from "../contracts/check-run.ts";
import { recover } from "../contracts/recovery.ts";
import { debtRecords } from "../core/debt-record.ts";
import { journal } from "../store/journal.ts";
import { type Fleet, recordOf } from "./job.ts";
import { leftovers } from "./leftovers.ts";
import { admitAll } from "./plan.ts";
import type { RunReport } from "./report.ts";
import { Scheduler } from "./scheduler.ts";

/** Works through the plan's debts until none is left that it can take. */
export async function runFleet(fleet: Fleet): Promise<RunReport> {
  const { repo, plan, executor } = fleet;
  await admitAll(plan, executor);
  await recover(repo);
  // Naming a debt that was set aside is a person's decision to try again.
  for (const id of plan.debts ?? []) {
    if (recordOf(repo, id).aside) journal(repo).append(debtRecords, id, { kind: "reopened" });
  }
  const scheduler = new Scheduler({ ...fleet, repo: withChecker(repo, executor.check) });
  await scheduler.run();
  const { landed, intake, unfinished, stopped, checkRuns } = scheduler;
  const seen = new Set([...landed.map(({ id }) => id), ...intake.waiting.keys()]);
  const earlier = stopped ? [] : await leftovers(repo, plan, seen);
  // A person may have reviewed a delivery while the run went on.
  const unsettled = [...intake.waiting.values()].filter(({ id }) => !recordOf(repo, id).settled);
  const spent = executor.cost?.() ?? { tokens: 0, costUsd: null, knownCostUsd: 0 };
  return {
    landed,
    needsPerson: [...unsettled, ...earlier],
    unfinished,
    stopped: stopped?.toJSON() ?? null,
    checkRuns,
    spent,
  };
}
