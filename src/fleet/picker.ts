import { debtTerms, declaresRegion } from "../contracts/debt-terms.ts";
import { Refusal } from "../core/refusal.ts";
import { regionsOverlap } from "../core/region.ts";
import { findDebt } from "../debts/ledger.ts";
import { rankDebts } from "../debts/ranking.ts";
import { lockPath, type Repository } from "../store/project.ts";
import { type Release, tryLock } from "../system/lock.ts";
import type { Plan } from "./plan.ts";

/** Where a debt's work may fall, and how much is known of that. */
export interface Ground {
  region: string[];
  /**
   * `declared`: it keeps clear of other declared Regions. `unknown`: it has the default Region and takes its chance.
   * `contested`: its work has met a conflict, so it keeps clear of all that it might meet.
   */
  footing: "declared" | "unknown" | "contested";
}

/** A ready debt, with what the scheduler needs to know of its terms. */
export interface Candidate extends Ground {
  id: string;
  title: string;
  /** It might turn a red target green. */
  mayFix: boolean;
  /** Why it cannot be bound as it is written. */
  fault: string | null;
}

/** Reads the ranking afresh at each call, so debts that were added or unblocked meanwhile are seen. */
export function candidates(repo: Repository, plan: Plan): () => AsyncGenerator<Candidate> {
  const known = new Map<string, Candidate>();
  const wanted = plan.debts && new Set(plan.debts);
  return async function* () {
    for (const { id, title } of await rankDebts(repo, { mode: plan.mode })) {
      if (wanted && !wanted.has(id)) continue;
      const candidate = known.get(id) ?? (await candidateOf(repo, id, title));
      known.set(id, candidate);
      yield candidate;
    }
  };
}

export async function candidateOf(repo: Repository, id: string, title: string): Promise<Candidate> {
  try {
    const debt = await findDebt(repo, id);
    const { region, checks } = await debtTerms(debt);
    const footing = (await declaresRegion(debt)) ? "declared" : "unknown";
    return { id, title, region, footing, mayFix: debt.kind === "fix" || checks.length > 0, fault: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { id, title, region: [], footing: "unknown", mayFix: false, fault: error.message };
  }
}

export function clashes({ region, footing }: Ground, taken: Iterable<Ground>): boolean {
  return [...taken].some((other) => {
    const both = [footing, other.footing];
    return (both.includes("contested") || !both.includes("unknown")) && regionsOverlap(region, other.region);
  });
}

/** Keeps other runs off a debt, also between two of its contracts. Undefined when one of them has it. */
export function claim(repo: Repository, debt: string): Release | undefined {
  const name = process.getBuiltinModule("node:crypto").hash("sha1", debt);
  return tryLock(lockPath(repo, `run/${name}`));
}
