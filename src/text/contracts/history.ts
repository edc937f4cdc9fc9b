import type { Stamp } from "../../core/book.ts";
import type { ContractFact } from "../../core/contract.ts";
import { checkLabel, type Requirement } from "../../core/evidence.ts";
import { few, oneLine } from "../../core/plain.ts";

const short = (oid: string): string => oid.slice(0, 8);

function detail(fact: ContractFact, requirements: Requirement[]): string {
  switch (fact.kind) {
    case "bound":
      return `on ${fact.target} at ${short(fact.base)} · gates ${fact.gates?.join(", ") ?? "default"}`;
    case "amended":
      return `terms ${short(fact.terms.id)} · gates ${fact.gates?.join(", ") ?? "default"}`;
    case "attested": {
      // A removed check has no position any more, and goes by its identity.
      const now = requirements.find(({ id }) => id === fact.requirement);
      const name = now?.index ? `check ${now.index}` : fact.tree ? `check ${fact.requirement}` : fact.gate;
      const train = fact.members && fact.members.length > 1 ? ` in a train of ${fact.members.length}` : "";
      const verdict = `${name} ${fact.satisfied ? "satisfied" : "unsatisfied"} on ${short(fact.tree ?? fact.commit)}${train}`;
      return [verdict, fact.by, oneLine(fact.summary, 200)].filter(Boolean).join(" · ");
    }
    case "ruled":
      return `review for ${few(fact.reviewFor) || "no file"}`;
    case "blamed":
      return `broke ${checkLabel(fact.check)}`;
    case "waived":
      return few(fact.names);
    case "landing":
      return `${short(fact.from)} to ${short(fact.to)}`;
    case "kept-nested":
      return fact.folder;
    case "kept":
      return fact.ref;
    default:
      return "commit" in fact ? short(fact.commit) : "reason" in fact ? oneLine(fact.reason, 200) : "";
  }
}

export function factRow(fact: ContractFact & Stamp, requirements: Requirement[]): string[] {
  return [`${fact.at.slice(0, 19)}Z`, fact.kind, detail(fact, requirements)];
}
