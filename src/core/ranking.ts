import { byCodePoint, firstInOrder } from "./order.ts";

/** What the formula reads of a task or a debt. A higher `priority` is more urgent. */
export interface Candidate {
  id: string;
  kind: string;
  priority: number;
  unblock: number;
  impact: number;
  infoGain: number;
  risk: number;
  effort: number;
  failures: number;
}

/** Penalties are positive here, and subtracted. */
export const BASE_WEIGHTS = {
  fail_bonus: 5,
  priority: 4,
  unblock: 3,
  quick_win: 2,
  impact: 2,
  info_gain: 1,
  risk: 3,
  effort: 2,
  failure_penalty: 4,
};

export type Weights = typeof BASE_WEIGHTS;

/** What each weight adds to a score, or takes from it. */
export type ScoreTerms = Record<keyof Weights, number>;

export interface Scored {
  score: number;
  terms: ScoreTerms;
}

function scoreOf(candidate: Candidate, weights: Weights, testsFailing: boolean): Scored {
  const terms: ScoreTerms = {
    fail_bonus: testsFailing && candidate.kind === "fix" ? weights.fail_bonus : 0,
    priority: weights.priority * candidate.priority,
    unblock: weights.unblock * candidate.unblock,
    quick_win: candidate.effort <= 2 && candidate.risk <= 2 ? weights.quick_win : 0,
    impact: weights.impact * candidate.impact,
    info_gain: weights.info_gain * candidate.infoGain,
    risk: 0 - weights.risk * candidate.risk,
    effort: 0 - weights.effort * candidate.effort,
    failure_penalty: 0 - weights.failure_penalty * candidate.failures,
  };
  const gains = terms.fail_bonus + terms.priority + terms.unblock + terms.quick_win + terms.impact + terms.info_gain;
  return { score: rounded(gains + terms.risk + terms.effort + terms.failure_penalty), terms };
}

/** Fractional weights leave rounding errors, which must not decide a tie. */
export function rounded(score: number): number {
  return Number.isInteger(score) ? score : Math.round(score * 1e9) / 1e9 + 0;
}

/** Best first. Ties go to lower effort, lower risk, higher priority, then the id. */
export function rank<Item extends Candidate>(
  items: Item[],
  weights: Weights,
  testsFailing: boolean,
  limit: number = items.length,
): (Scored & { item: Item })[] {
  const scored = items.map((item) => {
    const { score, terms } = scoreOf(item, weights, testsFailing);
    return { item, score, terms };
  });
  return firstInOrder(
    scored,
    (a, b) =>
      b.score - a.score ||
      a.item.effort - b.item.effort ||
      a.item.risk - b.item.risk ||
      b.item.priority - a.item.priority ||
      byCodePoint(a.item.id, b.item.id),
    limit,
  );
}

/** The first of a ranking, or with chance `epsilon` its second or third. */
export function pick<Item>(ranked: Item[], epsilon: number, random: () => number): Item | undefined {
  const others = ranked.slice(1, 3);
  return others.length > 0 && random() < epsilon ? others[Math.floor(random() * others.length)] : ranked[0];
}

/** Numbers from 0 up to 1 that follow from `seed` alone: a counter, hashed so that near seeds differ. */
export function seeded(seed: number): () => number {
  let counter = seed | 0;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = counter;
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) bits = Math.imul(bits ^ (bits >>> 15), factor);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** The terms that count, such as `priority +8, quick win +2, risk -3`. They add up to the score. */
export function describeTerms(terms: ScoreTerms): string {
  return Object.entries(terms)
    .filter(([, points]) => points !== 0)
    .map(([name, points]) => `${name.replace("_", " ")} ${points > 0 ? "+" : ""}${rounded(points)}`)
    .join(", ");
}
