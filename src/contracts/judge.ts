import type { Check, Contract } from "../core/contract.ts";
import { count } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { regionMatcher } from "../core/region.ts";
import type { Change } from "../git/trees.ts";
import type { Repository } from "../store/project.ts";

/** What landing a contract would do to the tree below it. */
export interface Diff {
  from: string;
  to: string;
  changes: Change[];
}

/** A judging file as a check must also see it. A null mode removes it. */
export interface PutBack {
  path: string;
  mode: string | null;
  oid: string | null;
}

export interface Ruling {
  /** Judging files that call for a review whatever the gates. */
  reviewFor: string[];
  /** The judging files to put back for a second run of `check`, which in a train may be another member's. */
  putBack(check: Check): Promise<PutBack[]>;
}

/** Refuses a change that may never land, and says what else one must pass. */
export async function judge(_repo: Repository, contract: Contract, diff: Diff): Promise<Ruling> {
  if (diff.changes.length === 0) {
    throw new Refusal("empty-change", `${contract.id} changes nothing on ${contract.target}.`, {
      hint: `Do the work in ${contract.worktree}`,
    });
  }
  const inRegion = regionMatcher(contract.terms.region);
  const outside = diff.changes.map(({ path }) => path).filter((path) => !inRegion(path));
  if (outside.length > 0) {
    const region = contract.terms.region.join(", ");
    throw new Refusal("outside-region", `${count(outside.length, "path")} changed outside the Region (${region}):`, {
      about: outside,
      hint: `Undo that, or have the Region widened with keiyaku amend ${contract.id}`,
    });
  }
  return { reviewFor: [], putBack: async () => [] };
}
