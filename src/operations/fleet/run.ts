import * as v from "valibot";
import { parseDuration } from "../../core/duration.ts";
import { EXIT_CODES } from "../../core/refusal.ts";
import { duration, positive } from "../../core/schema.ts";
import { localExecutor } from "../../fleet/local.ts";
import { meteredExecutor } from "../../fleet/metered.ts";
import { DEFAULT_ATTEMPTS, planRun } from "../../fleet/plan.ts";
import { type Preview, previewRun } from "../../fleet/preview.ts";
import type { RunReport } from "../../fleet/report.ts";
import { runFleet } from "../../fleet/run.ts";
import { locate, repository } from "../../store/project.ts";
import { flag, limit, list, operation, option } from "../operation.ts";

const upTo = (most: number): v.GenericSchema<number> => v.pipe(positive, v.maxValue(most, `must be at most ${most}`));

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
  },
  cli: { positional: ["debt"], streams: true, panel: true },
  async run(
    { debt, worker, withoutCheck, dryRun, limit, budget, tokens, for: time, ...rest },
    context,
  ): Promise<RunReport | Preview> {
    const repo = repository(locate(context));
    const plan = await planRun(repo, { ...rest, debts: debt, workers: worker, withoutChecks: withoutCheck });
    const limits = { budgetUsd: budget, tokens, forMs: parseDuration(time ?? "") };
    const fleet = { repo, plan, executor: meteredExecutor(repo, localExecutor(repo), limits) };
    return dryRun ? previewRun(fleet, limit) : runFleet(fleet);
  },
  exitCode(result) {
    if ("dryRun" in result) return 0;
    if (result.stopped) return EXIT_CODES[result.stopped.kind];
    return result.needsPerson.length > 0 ? 1 : 0;
  },
});
