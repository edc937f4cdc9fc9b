import { basename } from "node:path";
import type { Contract } from "../core/contract.ts";
import { readTargets } from "../git/refs.ts";
import { stampOf } from "../git/stamp.ts";
import type { Merge } from "../git/trees.ts";
import { worktreeHeads } from "../git/worktree.ts";
import type { Repository } from "../store/project.ts";
import { type Assessment, assess, assessOne, type Offer, waitingFor } from "./assess.ts";
import { hasWorktree, offeredWork } from "./candidate.ts";
import { type Receipt, receiptOf } from "./receipt.ts";

/** Whether git has anything to say about where it stands. */
function isTelling({ state, delivery, testimony }: Contract): boolean {
  return state === "open" && (!!delivery || Object.keys(testimony).length > 0);
}

/**
 * Where many contracts stand, for a fixed number of git processes. That is too few to look inside worktrees, so an
 * undelivered contract is taken at its HEAD, with the uncommitted edits that were last captured there.
 */
export async function assessAll(repo: Repository, all: Contract[], merges?: Map<string, Merge>): Promise<Assessment[]> {
  const telling = all.filter(isTelling);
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
  const offers = all.map((contract) => ({
    contract,
    commit: commits.get(contract.id),
    target: targets.get(contract.target),
  }));
  const assessments = await assess(
    repo,
    offers.map((offer) => ({ ...offer, merged: merges?.get(pairOf(offer)) })),
  );
  for (const known of assessments) if (known.merged && !known.merged.error) merges?.set(pairOf(known), known.merged);
  return assessments;
}

const pairOf = ({ target, commit }: Offer): string => `${target?.commit} ${commit}`;

const MOST_MERGES = 10_000;

let remembered: { stamp: string; merges: Map<string, Merge> } | undefined;

/** Two commits merge the same way until the merge settings change. For listings only: nothing lands on its word. */
function knownMerges(repo: Repository): Map<string, Merge> | undefined {
  const settings = stampOf(repo, []);
  if (!settings) return undefined;
  const stamp = repo.gitDir + settings;
  if (remembered?.stamp !== stamp || remembered.merges.size > MOST_MERGES) remembered = { stamp, merges: new Map() };
  return remembered.merges;
}

/** The last listing, so that a server can give it again with no git process. Nothing lands on its word. */
let last: { key: string; assessments: Assessment[] } | undefined;

function keyOf(repo: Repository, all: Contract[]): string | undefined {
  const telling = all.filter(isTelling);
  const branches = new Set(telling.map(({ target }) => `refs/heads/${target}`));
  const heads = telling
    .filter(({ delivery }) => !delivery)
    .map(({ worktree }) => `worktrees/${basename(worktree)}/HEAD`);
  const stamp = stampOf(repo, [...branches, ...heads]);
  return stamp && stamp + JSON.stringify([repo.gitDir, all]);
}

export async function receiptsOf(repo: Repository, all: Contract[]): Promise<Receipt[]> {
  const key = keyOf(repo, all);
  let assessments = last && last.key === key ? last.assessments : undefined;
  if (!assessments) {
    assessments = await assessAll(repo, all, knownMerges(repo));
    const isSound = !assessments.some(({ merged }) => merged?.error);
    if (key && isSound && key === keyOf(repo, all)) last = { key, assessments };
  }
  // A copy, as the SDK hands receipts to code that may change them.
  return structuredClone(
    assessments.map((known) => receiptOf(known.contract, { ...known, waitingFor: waitingFor(repo, known.contract) })),
  );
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
