import * as v from "valibot";
import { parseDuration } from "../../core/duration.ts";
import { EXIT_CODES } from "../../core/refusal.ts";
import { duration, positive } from "../../core/schema.ts";
import type { Executor } from "../../fleet/executor.ts";
import { localExecutor } from "../../fleet/local.ts";
import { meteredExecutor } from "../../fleet/metered.ts";
import { DEFAULT_ATTEMPTS, planRun } from "../../fleet/plan.ts";
import { type Preview, previewRun } from "../../fleet/preview.ts";
import type { RunReport } from "../../fleet/report.ts";
import { runFleet } from "../../fleet/run.ts";
import { locate, type Repository, repository } from "../../store/project.ts";
import { flag, limit, list, operation, option } from "../operation.ts";
import { clusterInput, upTo } from "./inputs.ts";

export default operation({
  summary: "Have workers take the best-ranked debts, and land what is proven",
  details: `Each debt is bound to a contract, worked on, judged, checked and landed. A failed attempt goes back to
the worker with the evidence, then to the next worker listed. After the last, the debt is set aside with its work
kept; name it to try again. Work lands unreviewed only if a check of yours went from red to green.
After any stop, the next run resumes what was under way. Exits 0 only if nothing needs a person.`,
  effect: "write",
  callers: "principal",
  input: {
    debt: list("The debts to work on (default: all)"),
    worker: list("Workers, the cheapest first (default: the setting run.workers)"),
    reviewer: option(v.string(), "Reviews (default: the setting run.reviewer, or the last worker if it is an agent)"),
    planner: option(v.string(), "Drafts terms for a debt with no Region (default: the setting run.planner)"),
    budget: option(
      v.pipe(v.number(), v.finite(), v.gtValue(0, "must be more than 0")),
      "Stop once this many USD are spent",
    ),
    tokens: option(positive, "Stop once this many tokens are spent"),
    for: option(duration, "Stop after this long"),
    jobs: option(upTo(1000), "How many workers run at once (default: the setting run.jobs, or 1)"),
    gates: list("Gates, or groups of them, for each contract"),
    mode: option(v.string(), "The ranking mode"),
    attempts: option(upTo(100), `Attempts before a debt is set aside (default: ${DEFAULT_ATTEMPTS})`),
    withoutCheck: list("Project checks to leave out"),
    dryRun: flag("Show what would start, and change nothing"),
    limit: limit(),
    ...clusterInput,
  },
  cli: { positional: ["debt"], streams: true, panel: true },
  async run(
    { debt, worker, withoutCheck, dryRun, limit, budget, tokens, for: time, ...rest },
    context,
  ): Promise<RunReport | Preview> {
    const { reviewer, planner, jobs, gates, mode, attempts, ...cluster } = rest;
    const here = repository(locate(context));
    const plan = await planRun(here, {
      reviewer,
      planner,
      jobs,
      gates,
      mode,
      attempts,
      debts: debt,
      workers: worker,
      withoutChecks: withoutCheck,
    });
    const limits = { budgetUsd: budget, tokens, forMs: parseDuration(time ?? "") };
    const work = (repo: Repository, executor: Executor): Promise<RunReport | Preview> => {
      const fleet = { repo, plan, executor: meteredExecutor(repo, executor, limits) };
      return dryRun ? previewRun(fleet, limit) : runFleet(fleet);
    };
    const isLocal = Object.values(cluster).every((value) => value === undefined || value === false);
    if (isLocal || dryRun) return work(here, localExecutor(here));
    return (await import("../../cluster/executor.ts")).temporalExecutor(here, cluster, work);
  },
  exitCode(result) {
    if ("dryRun" in result) return 0;
    if (result.stopped) return EXIT_CODES[result.stopped.kind];
    return result.needsPerson.length > 0 ? 1 : 0;
  },
});
