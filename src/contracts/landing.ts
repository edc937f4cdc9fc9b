import { type Contract, contracts, type Intent } from "../core/contract.ts";
import { debtRecords } from "../core/debt-record.ts";
import { moveCheckout, unfinishedWork } from "../git/checkout.ts";
import { git } from "../git/git.ts";
import { moveBranch, notContained, readTarget, readTargets, type Target } from "../git/refs.ts";
import { type Change, changesBetween, merge } from "../git/trees.ts";
import { journal } from "../store/journal.ts";
import { lockPath, type Repository } from "../store/project.ts";
import { withLock } from "../system/lock.ts";
import type { Car } from "./stack.ts";

/**
 * Runs `work` while no one else can land, deliver, amend, review or abandon. A landing that a crash cut short is
 * finished first, so `work` never meets one. Nothing slow belongs in here.
 */
export function exclusively<Result>(repo: Repository, work: () => Result | Promise<Result>): Promise<Result> {
  return withLock(lockPath(repo, "land"), repo.signal, async () => {
    await finishLandings(repo);
    return work();
  });
}

/** Records why a contract cannot land now, unless that is known already. */
export function hold(repo: Repository, contract: Contract, reason: string): void {
  const now = journal(repo).get(contracts, contract.id);
  if (now?.state !== "open" || (now.held === reason && !now.intent)) return;
  journal(repo).append(contracts, contract.id, { kind: "held", reason });
}

/** Moves the target to the last of `cars`, whose gates the caller has checked inside `exclusively`. */
export async function land(repo: Repository, target: Target, cars: Car[]): Promise<"landed" | "held" | "moved"> {
  const to = cars.at(-1)?.commit ?? target.commit;
  const changes = cars.length === 1 ? cars[0]?.diff.changes : undefined;
  const members = journal(repo).transaction(() =>
    cars.map(({ contract, commit }) =>
      journal(repo).append(contracts, contract.id, { kind: "landing", from: target.commit, to, commit }),
    ),
  );
  return carryOut(repo, target, members, changes);
}

const intentOf = (contract: Contract | undefined): Intent => contract?.intent as Intent;

/** Files and index move before the ref, so a crash between them never looks like a staged reversal. */
async function carryOut(
  repo: Repository,
  target: Target,
  members: Contract[],
  changes?: Change[],
): Promise<"landed" | "held" | "moved"> {
  const { from, to } = intentOf(members[0]);
  const reason = `keiyaku: land ${members.map(({ id }) => id).join(" ")}`.slice(0, 500);
  const obstacle =
    unfinishedWork(repo, target) ??
    (await moveCheckout(repo, target, to, changes ?? (await changesBetween(repo, from, to)))) ??
    (await moveBranch(repo, { branch: target.branch, from, to, reason }));
  if (!obstacle) {
    journal(repo).transaction(() => {
      for (const member of members) recordLanded(repo, member, intentOf(member).commit);
    });
    return "landed";
  }
  const now = await readTarget(repo, target.branch);
  if (now.commit !== from) return (await settleByContent(repo, now, members)) ? "landed" : "moved";
  for (const member of members) hold(repo, member, obstacle);
  return "held";
}

function recordLanded(repo: Repository, contract: Contract, commit: string): void {
  journal(repo).transaction(() => {
    journal(repo).append(contracts, contract.id, { kind: "landed", commit });
    if (contract.debt)
      journal(repo).append(debtRecords, contract.debt, { kind: "settled", contract: contract.id, commit });
  });
}

/** The target has moved since the intent: by our own landing, or by a commit of the user's that may hold the change. */
async function settleByContent(repo: Repository, target: Target, members: Contract[]): Promise<boolean> {
  const outside = await notContained(
    repo,
    members.map((member) => intentOf(member).commit),
    target.commit,
  );
  let all = true;
  for (const member of members) {
    const { commit } = intentOf(member);
    if (!outside.has(commit)) recordLanded(repo, member, commit);
    else {
      const taken = await commitWithContent(repo, target, intentOf(member));
      if (taken) recordLanded(repo, member, taken);
      else hold(repo, member, `${target.branch} moved during the landing.`);
      all &&= taken !== undefined;
    }
  }
  return all;
}

/** The user's commit that took in the staged change, if one did. */
async function commitWithContent(repo: Repository, target: Target, intent: Intent): Promise<string | undefined> {
  const since = await git(repo, [
    "rev-list",
    "--first-parent",
    "--format=%T",
    "--ignore-missing",
    `${intent.from}..${target.commit}`,
  ]);
  // A later commit may have edited the same lines again, so the first ones after the intent are tried too.
  const commits = [...since.matchAll(/^commit (\w+)\n(\w+)/gm)].map(([, commit = "", tree]) => ({ commit, tree }));
  for (const { commit, tree } of [...commits.slice(-5).reverse(), target]) {
    for (const theirs of new Set([intent.to, intent.commit])) {
      if ((await merge(repo, commit, theirs)).tree === tree) return commit;
    }
  }
  return undefined;
}

async function finishLandings(repo: Repository): Promise<void> {
  const unfinished = journal(repo)
    .list(contracts, { phases: ["landing"] })
    .reverse();
  for (const to of new Set(unfinished.map((contract) => intentOf(contract).to))) {
    const members = unfinished.filter((contract) => intentOf(contract).to === to);
    const branch = members[0]?.target ?? "";
    const target = (await readTargets(repo, [branch])).get(branch);
    if (!target) for (const member of members) hold(repo, member, `There is no branch ${branch}.`);
    else if (target.commit === intentOf(members[0]).from) await carryOut(repo, target, members);
    else await settleByContent(repo, target, members);
  }
}
