import * as v from "valibot";
import type { Receipt } from "../../contracts/receipt.ts";
import type { Verdict } from "../../contracts/testify.ts";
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
  seen: option(v.string(), "What diff gave as seen; the verdict is refused if the work or the terms have moved on"),
};

export function verdictOn(
  gate: string,
  { satisfied, unsatisfied, summary, seen }: v.InferOutput<v.ObjectSchema<typeof verdict, undefined>>,
): Verdict {
  if (satisfied === unsatisfied) throw usage("Give either --satisfied or --unsatisfied.");
  if (seen === undefined) return { gate, satisfied, summary };
  const [, commit, terms] = /^([0-9a-f]{40,64}):([\w-]+)$/.exec(seen) ?? [];
  if (!commit || !terms) throw usage("--seen takes COMMIT:TERMS, as keiyaku diff prints it.");
  return { gate, satisfied, summary, seen: { commit, terms } };
}

/** Waiting for a gate is success. A conflict, a local edit or the like in the way is not. */
export function exitIfHeld({ state, held, conflicts }: Receipt): number {
  return state === "delivered" && (held || conflicts.length > 0) ? 1 : 0;
}
