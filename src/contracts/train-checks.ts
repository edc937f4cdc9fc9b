import type { Check } from "../core/contract.ts";
import { gatingChecks } from "../core/gates.ts";
import type { Target } from "../git/refs.ts";
import type { Repository } from "../store/project.ts";
import { redOnTarget } from "./baseline.ts";
import type { CheckRun } from "./check-run.ts";
import type { Receipt } from "./receipt.ts";
import type { Car } from "./stack.ts";
import { type Outcome, tryCheck } from "./trial.ts";

export interface Train {
  repo: Repository;
  runs: number;
  memory: Map<string, CheckRun>;
  /** The own checks of members that have landed on the branch in hand. No later member may break them. */
  carried: Map<string, Check>;
  /** What a member's receipt says beyond the journal. */
  notes: Map<string, Partial<Receipt>>;
}

export interface Result {
  check: Check;
  outcome: Outcome;
}

export const failed = (results: Result[]): Result[] => results.filter(({ outcome }) => outcome.verdict !== "passed");

/** Runs each distinct check of `cars` on the top one, or with `only` just looks for those failures again. */
export async function resultsOn(train: Train, cars: Car[], only?: Result[]): Promise<Result[]> {
  const top = cars.at(-1);
  if (!top) return [];
  const checks = new Map(train.carried);
  for (const check of cars.flatMap(({ contract }) => gatingChecks(contract))) {
    if (!checks.get(check.id)?.name) checks.set(check.id, check);
  }
  const sought = only && new Map(only.map(({ check, outcome }) => [check.id, outcome]));
  const rulings = cars.map(({ ruling }) => ruling);
  const results: Result[] = [];
  for (const check of checks.values()) {
    if (sought && !sought.has(check.id)) continue;
    const outcome = await tryCheck(train.repo, {
      ...{ contract: top.contract, commit: top.commit, check, rulings },
      probe: sought?.get(check.id)?.restored === false,
      tree: top.diff.to,
      memory: train.memory,
    });
    train.runs += outcome.runs;
    results.push({ check, outcome });
  }
  return results;
}

/** The checks among `failures`, of the project or carried, that fail on the target without any car. */
export async function redAlone(train: Train, target: Target, cars: Car[], failures: Result[]): Promise<Check[]> {
  const checks: Check[] = [];
  for (const { check, outcome } of failures) {
    const isTargets = check.name !== undefined || train.carried.has(check.id);
    if (!cars[0] || !isTargets || outcome.verdict !== "failed" || outcome.restored) continue;
    const { red, runs } = await redOnTarget(train.repo, cars[0].contract, target, check, train.memory);
    train.runs += runs;
    if (red) checks.push(check);
  }
  return checks;
}
