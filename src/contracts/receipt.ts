import { type Contract, contracts } from "../core/contract.ts";
import { type Requirement, requirementsOf, unmet } from "../core/evidence.ts";
import { gatesOf } from "../core/gates.ts";
import type { Assessment } from "./assess.ts";

/** A check that could not run, which is no verdict either way. */
export interface Stopped {
  label: string;
  reason: string;
  output?: string;
  log?: string;
  scene?: string | undefined;
}

/** Where a contract stands after a verb, and what it still lacks. */
export interface Receipt {
  id: string;
  title: string;
  state: "open" | "delivered" | "landed" | "abandoned";
  target: string;
  debt: string | null;
  /** Null once it is removed. */
  worktree: string | null;
  gates: string[];
  updatedAt: string;
  /** The commit that the requirements were held against. */
  candidate: string | null;
  /** The commit that is delivered. Work after it lands only once it is delivered too. */
  delivered: string | null;
  requirements: Requirement[];
  /** Judging files that a reviewer must look at first. */
  reviewFor: string[];
  reviewReason: string | null;
  waitingFor: string[];
  conflicts: string[];
  held: string | null;
  lag: string | null;
  /** A bind, landing or removal has begun and not ended. Unless a command is still at it, `reconcile` ends it. */
  unfinished: boolean;
  landedAs: string | null;
  kept: string | null;
  keptNested: string | null;
  stops: Stopped[];
  /** Project checks that fail on the target alone, which is not this contract's doing. */
  redOnTarget: string[];
  /** Dependents that landed along with it. */
  alsoLanded: string[];
}

export function receiptOf(contract: Contract, assessment?: Assessment, more: Partial<Receipt> = {}): Receipt {
  const open = contract.state === "open";
  return {
    id: contract.id,
    title: contract.terms.title,
    state: open && contract.delivery ? "delivered" : contract.state,
    target: contract.target,
    debt: contract.debt,
    worktree: ["whole", "ready"].includes(contract.worktreeState) ? contract.worktree : null,
    gates: gatesOf(contract),
    updatedAt: contract.updatedAt,
    candidate: assessment?.commit ?? contract.delivery?.commit ?? null,
    delivered: contract.delivery?.commit ?? null,
    requirements:
      contract.state === "landed"
        ? atLanding(contract)
        : (assessment?.requirements ?? requirementsOf(contract, undefined)),
    reviewFor: contract.delivery?.reviewFor ?? [],
    reviewReason: contract.delivery?.reviewReason ?? null,
    waitingFor: open ? (assessment?.waitingFor ?? contract.after) : [],
    conflicts: open ? (assessment?.merged?.conflicts ?? []) : [],
    held: contract.held,
    lag: contract.lag,
    unfinished: isUnfinished(contract, assessment),
    landedAs: contract.landedAs,
    kept: contract.kept,
    keptNested: contract.keptNested ?? null,
    stops: [],
    redOnTarget: [],
    alsoLanded: [],
    ...more,
  };
}

function isUnfinished(contract: Contract, now: Assessment | undefined): boolean {
  const phase = contracts.phase(contract);
  if (phase !== "delivered") return ["binding", "landing", "closing"].includes(phase);
  if (!now?.merged?.tree || contract.held || now.commit !== contract.delivery?.commit) return false;
  return now.waitingFor.length + unmet(now.requirements).length === 0;
}

/** Whatever gated a landed contract held when it landed. */
function atLanding(contract: Contract): Requirement[] {
  return requirementsOf(contract, undefined).map((requirement) =>
    requirement.gating ? { ...requirement, status: "satisfied" } : requirement,
  );
}
