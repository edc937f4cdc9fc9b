import type { Book } from "./book.ts";

/** A project check's verdict on a target branch's own tree. */
export interface TargetFact {
  kind: "checked";
  name: string;
  check: string;
  tree: string;
  green: boolean;
}

export interface TargetHealth {
  branch: string;
  /** The last verdict of each project check, by name. */
  checks: Record<string, Omit<TargetFact, "kind" | "name">>;
}

/** Keyed by branch name. The phase is `red` while any project check last failed there. */
export const targets: Book<TargetHealth, TargetFact> = {
  name: "target",
  phase: (health) => (Object.values(health.checks).every(({ green }) => green) ? "green" : "red"),
  fold: (health, { name, check, tree, green }, branch) => ({
    branch,
    checks: { ...health?.checks, [name]: { check, tree, green } },
  }),
};
