import { debtTerms, declaresRegion } from "../contracts/debt-terms.ts";
import type { Debt } from "../core/debt.ts";
import { errorCode, Refusal } from "../core/refusal.ts";
import { regionsOverlap } from "../core/region.ts";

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
  /** Its author gave it no Region. */
  bare: boolean;
  /** Whether it is meant to turn a red target green. With checks of its own, it is if one of them is red there. */
  fixes: "yes" | "maybe" | "no";
  /** Why it cannot be bound as it is written. */
  fault: string | null;
}

export async function candidateOf(id: string, title: string, read: () => Promise<Debt>): Promise<Candidate> {
  try {
    const debt = await read();
    const { region, checks } = await debtTerms(debt);
    const bare = !(await declaresRegion(debt));
    const fixes = debt.kind === "fix" ? "yes" : checks.length > 0 ? "maybe" : "no";
    return { id, title, region, footing: bare ? "unknown" : "declared", bare, fixes, fault: null };
  } catch (error) {
    // Its file may have gone since the ranking was read.
    if (!(error instanceof Refusal) && !errorCode(error)) throw error;
    return { id, title, region: [], footing: "unknown", bare: true, fixes: "no", fault: (error as Error).message };
  }
}

export function clashes({ region, footing }: Ground, taken: Iterable<Ground>): boolean {
  return [...taken].some((other) => {
    const both = [footing, other.footing];
    return (both.includes("contested") || !both.includes("unknown")) && regionsOverlap(region, other.region);
  });
}
