import type { Contract } from "../core/contract.ts";
import { readTargets } from "../git/refs.ts";
import { worktreeHeads } from "../git/worktree.ts";
import type { Repository } from "../store/project.ts";
import { type Assessment, assess, assessOne } from "./assess.ts";
import { hasWorktree, offeredWork } from "./candidate.ts";
import { type Receipt, receiptOf } from "./receipt.ts";

/**
 * Where many contracts stand, for a fixed number of git processes. That is too few to look inside worktrees, so an
 * undelivered contract is taken at its HEAD, with the uncommitted edits that were last captured there.
 */
export async function assessAll(repo: Repository, all: Contract[]): Promise<Assessment[]> {
  const telling = all.filter(
    ({ state, delivery, testimony }) => state === "open" && (delivery || Object.keys(testimony).length > 0),
  );
  const [targets, heads] = await Promise.all([
    readTargets(repo, [...new Set(telling.map(({ target }) => target))]),
    telling.some(({ delivery }) => !delivery) ? worktreeHeads(repo) : undefined,
  ]);
  const commits = new Map(
    telling.map(({ id, delivery, testimony, worktree }) => {
      const head = heads?.get(worktree);
      const captured = Object.values(testimony)
        .flat()
        .filter((seen) => seen.head === head);
      return [id, delivery?.commit ?? captured.sort((a, b) => b.seq - a.seq)[0]?.commit ?? head];
    }),
  );
  return assess(
    repo,
    all.map((contract) => ({ contract, commit: commits.get(contract.id), target: targets.get(contract.target) })),
  );
}

export async function receiptsOf(repo: Repository, all: Contract[]): Promise<Receipt[]> {
  return (await assessAll(repo, all)).map((assessment) => receiptOf(assessment.contract, assessment));
}

/** Where one contract stands, by its delivery or else by all that its worktree holds. */
export async function standingOf(repo: Repository, contract: Contract): Promise<Receipt> {
  if (contract.state !== "open") return receiptOf(contract);
  const [targets, work] = await Promise.all([
    readTargets(repo, [contract.target]),
    contract.delivery || hasWorktree(repo, contract) ? offeredWork(repo, contract) : undefined,
  ]);
  return receiptOf(
    contract,
    await assessOne(repo, { contract, commit: work?.commit, target: targets.get(contract.target) }),
  );
}
