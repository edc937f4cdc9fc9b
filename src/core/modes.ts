import type { Weights } from "./ranking.ts";

export interface Mode {
  name: string;
  description: string;
  /** The chance of picking the second or third task instead of the first. */
  epsilon: number;
  /** Those that differ from the base. */
  weights: Partial<Weights>;
}

export const MODES: Mode[] = [
  {
    name: "ship-fast",
    description: "Visible progress and quick wins",
    epsilon: 0.05,
    weights: { priority: 4, quick_win: 4, impact: 4, effort: 3, risk: 2 },
  },
  {
    name: "stabilize",
    description: "Low risk and few repeated failures",
    epsilon: 0,
    weights: { fail_bonus: 8, unblock: 3, risk: 6, failure_penalty: 6 },
  },
  {
    name: "unblock",
    description: "Work that others wait for",
    epsilon: 0.05,
    weights: { unblock: 8, risk: 2, effort: 2 },
  },
  {
    name: "discover",
    description: "Learning the most",
    epsilon: 0.2,
    weights: { info_gain: 7, impact: 2, effort: 1, risk: 2 },
  },
  {
    name: "debt-burn",
    description: "Small, safe clean-ups",
    epsilon: 0.02,
    weights: { quick_win: 3, priority: 3, effort: 4, risk: 4, failure_penalty: 4 },
  },
  {
    name: "incident",
    description: "Fixes first, in an outage",
    epsilon: 0,
    weights: { fail_bonus: 10, priority: 5, unblock: 4, risk: 5, failure_penalty: 6 },
  },
];

export const MODE_HELP = `How to weigh: ${MODES.map(({ name }) => name).join(", ")}`;

/** A mode is known with or without `kkachi-`, and `kkachi` alone is ship-fast. */
export function modeName(given: string): string {
  const name = given.trim().toLowerCase();
  return name === "kkachi" ? "ship-fast" : name.replace(/^kkachi-/, "");
}
