import { type Contract, contracts, type Terms } from "../core/contract.ts";
import { selectGates } from "../core/gates.ts";
import { cycleThrough } from "../core/graph.ts";
import { Refusal } from "../core/refusal.ts";
import { readTarget } from "../git/refs.ts";
import { merge } from "../git/trees.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import type { Offer } from "./assess.ts";
import { prerequisites } from "./bind.ts";
import { judgeMerge } from "./candidate.ts";
import { contractById, openContract } from "./find.ts";
import { changeAndPlace, holding } from "./placement.ts";
import type { Receipt } from "./receipt.ts";
import { recover } from "./recovery.ts";
import { isDelivered, withRuling } from "./stack.ts";
import { standingOf } from "./standing.ts";

/** What is left out stays as it is. */
export interface Amendment {
  /** A whole new document, or H2 operations on the present one. */
  document?: string | undefined;
  gates?: string[] | undefined;
  after?: string[] | undefined;
}

const PARTS = ["terms", "gates", "after"] as const;

export interface AmendReceipt extends Receipt {
  changed: (typeof PARTS)[number][];
}

export async function amendContract(repo: Repository, id: string, request: Amendment): Promise<AmendReceipt> {
  await recover(repo, id);
  let changed: AmendReceipt["changed"] = [];
  const receipt = await changeAndPlace(repo, id, async () => {
    const contract = openContract(repo, id);
    const binding = {
      terms: request.document === undefined ? contract.terms : await amendedTerms(contract.terms, request.document),
      gates: request.gates ? selectGates(request.gates, readSettings(repo).gates) : contract.gates,
      after: request.after ? withoutCycle(repo, id, prerequisites(repo, request.after)) : contract.after,
    };
    changed = PARTS.filter((part) => JSON.stringify(binding[part]) !== JSON.stringify(contract[part]));
    if (changed.length > 0) journal(repo).append(contracts, id, { kind: "amended", ...binding });
    return judgeAgain(repo, contractById(repo, id));
  });
  // Placement looks only at a delivery, while evidence may be about the worktree.
  return { ...(receipt.state === "open" ? await standingOf(repo, contractById(repo, id)) : receipt), changed };
}

async function amendedTerms(terms: Terms, text: string): Promise<Terms> {
  const [{ applyOperations, isWholeDocument }, { splitDocument }, { parseTerms }] = await Promise.all([
    import("../core/amend.ts"),
    import("../core/document.ts"),
    import("../core/terms.ts"),
  ]);
  const amendment = splitDocument(text);
  if (isWholeDocument(amendment)) return parseTerms(text);
  const source = { name: "The amended document", place: (line: number) => `its line ${line}` };
  return parseTerms(applyOperations(terms.document, amendment), source);
}

function withoutCycle(repo: Repository, id: string, after: string[]): string[] {
  const cycle = cycleThrough(id, (node) => (node === id ? after : contractById(repo, node).after));
  if (!cycle) return after;
  throw new Refusal("cycle", `These would wait for each other: ${cycle.join(" after ")}.`, { about: cycle });
}

/** New Rewrites change which files call for review, and a narrower Region may no longer hold the delivery. */
async function judgeAgain(repo: Repository, contract: Contract): Promise<Partial<Offer>> {
  if (!isDelivered(contract)) return {};
  const target = await readTarget(repo, contract.target);
  const merged = await merge(repo, target.commit, contract.delivery.commit);
  const judged = merged.tree && (await holding(repo, contract, () => judgeMerge(repo, contract, target.tree, merged)));
  if (judged) withRuling(repo, contract, judged.ruling);
  return { target, merged };
}
