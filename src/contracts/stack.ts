import { type Contract, contracts, type Delivery } from "../core/contract.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { userCommit } from "../git/trees.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import type { Diff, Ruling } from "./judge.ts";

export type Delivered = Contract & { delivery: Delivery };

/** A delivery squashed into the commit that would land, on top of the target or of the car before it. */
export interface Car {
  contract: Delivered;
  commit: string;
  diff: Diff;
  ruling: Ruling;
}

export function isDelivered(contract: Contract): contract is Delivered {
  return contract.state === "open" && contract.delivery !== null;
}

export async function makeCar(
  repo: Repository,
  contract: Delivered,
  parent: string,
  judged: { diff: Diff; ruling: Ruling },
): Promise<Car> {
  const trailers = [`Keiyaku-Contract: ${contract.id}`, ...(contract.debt ? [`Keiyaku-Debt: ${contract.debt}`] : [])];
  const text = contract.delivery.message?.trim() || oneLine(contract.terms.title);
  const message = `${text}\n\n${trailers.join("\n")}`;
  const commit = await userCommit(repo, { tree: judged.diff.to, parents: [parent], message }).catch((error) => {
    throw repo.signal.aborted || !(error instanceof Refusal) ? error : cannotCommit(error.message);
  });
  return { contract, commit, diff: judged.diff, ruling: judged.ruling };
}

/** The user's to mend, so it holds the landing and is no fault of ours. */
function cannotCommit(cause: string): Refusal {
  return /identity unknown|empty ident/.test(cause)
    ? new Refusal("no-identity", "Git has no identity to commit with. Set user.name and user.email with git config.")
    : new Refusal("cannot-commit", `The commit could not be made or signed: ${oneLine(cause, 400)}`);
}

/** The judge's call for review follows the target and the terms. Gives the contract anew if that has changed. */
export function withRuling(repo: Repository, contract: Delivered, ruling: Ruling): Delivered {
  if (JSON.stringify(ruling.reviewFor) === JSON.stringify(contract.delivery.reviewFor)) return contract;
  return journal(repo).append(contracts, contract.id, {
    kind: "ruled",
    commit: contract.delivery.commit,
    reviewFor: ruling.reviewFor,
  }) as Delivered;
}
