import { type Candidate, describeTerms, rounded, type Scored, type ScoreTerms } from "./ranking.ts";

/** A scored task or debt, with what breaks ties. A higher `priority` is more urgent. */
export type Contender = Scored & Pick<Candidate, "id" | "effort" | "risk" | "priority">;

export interface Comparison {
  winner: string;
  loser: string;
  /** How many points the winner leads by. */
  margin: number;
  /** The winner's terms minus the loser's. They add up to the margin. */
  differences: ScoreTerms;
  decidedBy: "score" | "effort" | "risk" | "priority" | "id";
  /** All this in a sentence. */
  reason: string;
}

const TIE_BREAKS = { effort: "lower effort", risk: "lower risk", priority: "higher priority", id: "the earlier id" };

/** Why `rank` put `winner` ahead of `loser`. */
export function compareRanked(winner: Contender, loser: Contender): Comparison {
  const margin = rounded(winner.score - loser.score);
  const names = Object.keys(winner.terms) as (keyof ScoreTerms)[];
  const differences = Object.fromEntries(
    names.map((name) => [name, rounded(winner.terms[name] - loser.terms[name])]),
  ) as ScoreTerms;
  const tieBreak = (["effort", "risk", "priority"] as const).find((key) => winner[key] !== loser[key]) ?? "id";
  const reason =
    margin === 0
      ? `${winner.id} ties with ${loser.id} at ${winner.score}, and wins on ${TIE_BREAKS[tieBreak]}.`
      : `${winner.id} beats ${loser.id} by ${margin}: ${describeTerms(differences)}.`;
  const decidedBy = margin === 0 ? tieBreak : "score";
  return { winner: winner.id, loser: loser.id, margin, differences, decidedBy, reason };
}
