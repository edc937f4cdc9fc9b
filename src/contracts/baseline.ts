import type { Check, Contract } from "../core/contract.ts";
import { gatingChecks } from "../core/gates.ts";
import { targets } from "../core/target.ts";
import type { Target } from "../git/refs.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import type { CheckRun } from "./check-run.ts";
import { tryCheck } from "./trial.ts";

/** Notes a project check's verdict on a tree that the target has, or is about to have. */
export function noteHealth(repo: Repository, branch: string, tree: string, check: Check, green: boolean): void {
  if (check.name === undefined || knownHealth(repo, { branch, tree }, check) === green) return;
  journal(repo).append(targets, branch, { kind: "checked", name: check.name, check: check.id, tree, green });
}

/** Whether a project check is green on the target as it stands, if that is known. */
export function knownHealth(
  repo: Repository,
  target: Pick<Target, "branch" | "tree">,
  check: Check,
): boolean | undefined {
  const last = Object.values(journal(repo).get(targets, target.branch)?.checks ?? {}).find(
    (seen) => seen.check === check.id,
  );
  return last?.tree === target.tree ? last.green : undefined;
}

/** Whether a check fails on the target alone. Only a known green is trusted, as a red may have been the machine's. */
export async function redOnTarget(
  repo: Repository,
  contract: Contract,
  target: Target,
  check: Check,
  runs: Map<string, CheckRun> = new Map(),
): Promise<{ red: boolean; runs: number }> {
  if (knownHealth(repo, target, check)) return { red: false, runs: 0 };
  const { commit, tree } = target;
  const outcome = await tryCheck(repo, { contract, check, commit, tree, rulings: [], memory: runs });
  const { verdict } = outcome;
  if (verdict !== "stopped") noteHealth(repo, target.branch, target.tree, check, verdict === "passed");
  return { red: verdict === "failed", runs: outcome.runs };
}

/** Whether any gating check that the user wrote fails on the target, so that passing it with the work proves something. */
export async function failsWithoutWork(repo: Repository, contract: Contract, target: Target): Promise<boolean> {
  for (const check of gatingChecks(contract)) {
    const planned = check.name === undefined && contract.plannedChecks?.includes(check.id);
    if (!planned && check.from === undefined && (await redOnTarget(repo, contract, target, check)).red) return true;
  }
  return false;
}

export function redTargetReason(branch: string, names: string[]): string {
  return `The project check ${names.join(", ")} fails on ${branch} without this change. Fix that first, or bind with --without-check ${names.join(" ")}.`;
}
