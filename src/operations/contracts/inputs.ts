import * as v from "valibot";
import type { Receipt } from "../../contracts/receipt.ts";
import { usage } from "../../core/refusal.ts";
import { flag, list, option } from "../operation.ts";

export const contract = option(v.string(), "An id, a unique prefix or its hex; optional in the contract's worktree");
export const gates = list("reviewed, verified or a group from the settings");
export const after = list("Contracts that must land first");
export const includeDirty = flag("Take uncommitted and untracked files too");

export const prose = v.pipe(v.string(), v.maxLength(65_536, "must be at most 65,536 characters"));

export const verdict = {
  satisfied: flag("The work meets the terms"),
  unsatisfied: flag("It does not"),
  summary: v.optional(v.pipe(prose, v.description("What you found")), ""),
};

export function isSatisfied({ satisfied, unsatisfied }: { satisfied: boolean; unsatisfied: boolean }): boolean {
  if (satisfied === unsatisfied) throw usage("Give either --satisfied or --unsatisfied.");
  return satisfied;
}

/** Waiting for a gate is success. A conflict, a local edit or the like in the way is not. */
export function exitIfHeld({ state, held, conflicts }: Receipt): number {
  return state === "delivered" && (held || conflicts.length > 0) ? 1 : 0;
}
