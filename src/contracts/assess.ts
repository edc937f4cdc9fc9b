import { type Contract, contracts, type Testimony } from "../core/contract.ts";
import { type Requirement, requirementsOf, type Snapshot } from "../core/evidence.ts";
import { VERIFIED } from "../core/gates.ts";
import { notContained, type Target } from "../git/refs.ts";
import { type Merge, mergeEach } from "../git/trees.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";

/** A contract and the commit to judge it by. Either of the others may be unknown, and then no evidence is current. */
export interface Offer {
  contract: Contract;
  commit: string | undefined;
  target: Target | undefined;
  /** The commit merged into the target, if the caller has that already. */
  merged?: Merge | undefined;
}

export interface Assessment extends Offer {
  requirements: Requirement[];
  /** The `--after` contracts that have not landed. */
  waitingFor: string[];
}

const reviewsOf = (contract: Contract): Testimony[] =>
  Object.values(contract.testimony)
    .flat()
    .filter(({ gate, basis }) => gate !== VERIFIED && basis === contract.terms.id);

/** Holds evidence against the bytes as they are. However many offers there are, it costs two git processes a target. */
export async function assess(repo: Repository, offers: Offer[]): Promise<Assessment[]> {
  const merges = new Map<string, Merge | undefined>();
  const bases = new Map<string, string[]>();
  for (const { contract, commit, target, merged } of offers) {
    if (!commit || !target) continue;
    const reviews = reviewsOf(contract);
    for (const theirs of [commit, ...reviews.map((review) => review.commit)]) {
      const pair = `${target.commit} ${theirs}`;
      merges.set(pair, (theirs === commit ? merged : undefined) ?? merges.get(pair));
    }
    const known = bases.get(target.commit) ?? [];
    known.push(...reviews.map(({ base }) => base));
    bases.set(target.commit, known);
  }
  const open = [...merges.keys()].filter((pair) => !merges.get(pair));
  const dropped = new Map<string, Set<string>>();
  const [results] = await Promise.all([
    mergeEach(
      repo,
      open.map((pair) => pair.split(" ") as [string, string]),
    ),
    ...[...bases].map(async ([tip, commits]) => dropped.set(tip, await notContained(repo, commits, tip))),
  ]);
  for (const [at, pair] of open.entries()) merges.set(pair, results[at]);

  return offers.map((offer) => {
    const { contract, commit, target } = offer;
    const merged = merges.get(`${target?.commit} ${commit}`);
    const snapshot: Snapshot | undefined =
      commit && target && merged
        ? {
            commit,
            base: target.tree,
            tree: merged.tree,
            // If the target has dropped the reviewed base, the candidate now brings along commits that nobody saw.
            sameChange: (review) =>
              !dropped.get(target.commit)?.has(review.base) &&
              (review.commit === commit ||
                (merged.tree !== null && merges.get(`${target.commit} ${review.commit}`)?.tree === merged.tree)),
          }
        : undefined;
    return {
      ...offer,
      merged,
      requirements: requirementsOf(contract, snapshot),
      waitingFor: waitingFor(repo, contract),
    };
  });
}

export async function assessOne(repo: Repository, offer: Offer): Promise<Assessment> {
  return (await assess(repo, [offer]))[0] as Assessment;
}

export function waitingFor(repo: Repository, contract: Contract): string[] {
  return contract.after.filter((id) => journal(repo).get(contracts, id)?.state !== "landed");
}
