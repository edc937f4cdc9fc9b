import { selectGates } from "../core/gates.ts";
import { usage } from "../core/refusal.ts";
import { findDebt } from "../debts/ledger.ts";
import type { Repository } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import { findWorker } from "../workers/definition.ts";
import type { Executor } from "./executor.ts";

export const DEFAULT_ATTEMPTS = 3;

/** What a run was asked to do, with the settings' defaults filled in. */
export interface Plan {
  /** Null means every debt. */
  debts: string[] | null;
  /** The cheapest first. */
  workers: string[];
  /** Without one, a review waits for a person. */
  reviewer: string | undefined;
  /** Without one, a debt with no Region gets `**`. */
  planner: string | undefined;
  jobs: number;
  attempts: number;
  mode: string | undefined;
  gates: string[] | undefined;
  withoutChecks: string[] | undefined;
}

export type Request = { [Key in keyof Plan]?: NonNullable<Plan[Key]> | undefined };

export async function planRun(repo: Repository, request: Request): Promise<Plan> {
  const { run: defaults, gates: groups } = readSettings(repo);
  // A misspelt gate is refused before anything is spent.
  selectGates(request.gates, groups);
  const workers = request.workers ?? defaults?.workers ?? [];
  if (workers.length === 0) {
    throw usage(
      "No worker is named, by --worker or by the setting run.workers.",
      "Add --worker NAME, or with an agent on PATH run: keiyaku init",
    );
  }
  const named = new Set<string>();
  for (const selector of request.debts ?? []) named.add((await findDebt(repo, selector)).id);
  return {
    debts: named.size > 0 ? [...named] : null,
    workers,
    reviewer: request.reviewer ?? defaults?.reviewer ?? (await defaultReviewer(repo, workers)),
    planner: request.planner ?? defaults?.planner,
    jobs: request.jobs ?? defaults?.jobs ?? 1,
    attempts: request.attempts ?? DEFAULT_ATTEMPTS,
    mode: request.mode,
    gates: request.gates,
    withoutChecks: request.withoutChecks,
  };
}

/** A plain command was written to do work. It is asked for a verdict only if the user names it as the reviewer. */
async function defaultReviewer(repo: Repository, workers: string[]): Promise<string | undefined> {
  const last = workers.at(-1) as string;
  return (await findWorker(repo, last)).provider === "command" ? undefined : last;
}

export async function admitAll({ workers, reviewer, planner }: Plan, executor: Executor): Promise<void> {
  for (const worker of workers) await executor.admit(worker, "work");
  if (reviewer) await executor.admit(reviewer, "review");
  if (planner) await executor.admit(planner, "plan");
}
