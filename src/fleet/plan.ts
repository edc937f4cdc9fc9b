import { usage } from "../core/refusal.ts";
import { findDebt } from "../debts/ledger.ts";
import type { Repository } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";

export const DEFAULT_ATTEMPTS = 3;

/** What a run was asked to do, with the settings' defaults filled in. */
export interface Plan {
  /** Null means every debt. */
  debts: string[] | null;
  /** The cheapest first. */
  workers: string[];
  planner: string | undefined;
  reviewer: string | undefined;
  jobs: number;
  attempts: number;
  mode: string | undefined;
  gates: string[] | undefined;
  withoutChecks: string[] | undefined;
}

export type Request = { [Key in keyof Plan]?: NonNullable<Plan[Key]> | undefined };

export async function planRun(repo: Repository, request: Request): Promise<Plan> {
  const defaults = readSettings(repo).run;
  const workers = request.workers ?? defaults?.workers ?? [];
  if (workers.length === 0) {
    throw usage("No worker is named, by --worker or by the setting run.workers.", "keiyaku init");
  }
  const named = new Set<string>();
  for (const selector of request.debts ?? []) named.add((await findDebt(repo, selector)).id);
  return {
    debts: named.size > 0 ? [...named] : null,
    workers,
    planner: request.planner ?? defaults?.planner,
    reviewer: request.reviewer ?? defaults?.reviewer ?? workers.at(-1),
    jobs: request.jobs ?? defaults?.jobs ?? 1,
    attempts: request.attempts ?? DEFAULT_ATTEMPTS,
    mode: request.mode,
    gates: request.gates,
    withoutChecks: request.withoutChecks,
  };
}
