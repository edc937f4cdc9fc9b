import type { Check, Contract } from "../core/contract.ts";
import { kindByName } from "../core/judging/names.ts";
import { count } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { regionMatcher } from "../core/region.ts";
import { git } from "../git/git.ts";
import type { Change } from "../git/trees.ts";
import type { Repository } from "../store/project.ts";
import { examiner, type Finding } from "./judge-files.ts";
import { filesOf } from "./judge-objects.ts";

/** What landing a contract would do to the tree below it. */
export interface Diff {
  from: string;
  to: string;
  changes: Change[];
}

/** A judging file as a check must also see it. A null mode removes it. */
export interface PutBack {
  path: string;
  mode: string | null;
  oid: string | null;
}

export interface Ruling {
  /** Judging files that call for a review whatever the gates. */
  reviewFor: string[];
  /** The judging files to put back for a second run of `check`, which in a train may be another member's. */
  putBack(check: Check): Promise<PutBack[]>;
}

/** Refuses a change that may never land, and says what else one must pass. */
export async function judge(repo: Repository, contract: Contract, diff: Diff): Promise<Ruling> {
  if (diff.changes.length === 0) {
    throw new Refusal("empty-change", `${contract.id} changes nothing on ${contract.target}.`, {
      hint: `Do the work in ${contract.worktree}`,
    });
  }
  const inRegion = regionMatcher(contract.terms.region);
  const outside = diff.changes.map(({ path }) => path).filter((path) => !inRegion(path));
  if (outside.length > 0) {
    const region = contract.terms.region.join(", ");
    throw new Refusal("outside-region", `${count(outside.length, "path")} changed outside the Region (${region}):`, {
      about: outside,
      hint: `Undo that, or have the Region widened with keiyaku amend ${contract.id}`,
    });
  }
  const mayRewrite = regionMatcher(contract.terms.rewrites);
  const binds = ({ change }: Finding): boolean => !mayRewrite(change.path);
  const { findings, all } = examiner(repo, contract, diff.from, diff.changes);
  return {
    reviewFor: pathsOf((await all()).filter((finding) => finding.needsReview && binds(finding))),
    putBack: async (check) => {
      const states: PutBack[] = [];
      for (const finding of (await findings(check)).filter(binds)) {
        if (!finding.stays) states.push(await restored(repo, finding));
      }
      if (!states.some(({ path }) => /(^|\/)\.gitattributes$/i.test(path))) return states;
      // Attributes change how files that nobody touched are written out.
      const changed = new Set(diff.changes.map(({ path }) => path));
      const others = [...(await filesOf(repo, diff.from))].filter(
        ([path]) => !changed.has(path) && kindByName(path, false),
      );
      return states.concat(others.map(([path, entry]) => ({ path, ...entry })));
    },
  };
}

const pathsOf = (findings: Finding[]): string[] => [...new Set(findings.map(({ change }) => change.path))].sort();

async function restored(repo: Repository, { change, text }: Finding): Promise<PutBack> {
  const { path, before } = change;
  if (text === undefined) return { path, mode: before?.mode ?? null, oid: before?.oid ?? null };
  const oid = await git(repo, ["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
  return { path, mode: before?.mode ?? "100644", oid };
}

/** The judging files that a diff touches, whether or not the contract may rewrite them. */
export async function judgingPaths(repo: Repository, contract: Contract, diff: Diff): Promise<string[]> {
  return pathsOf(await examiner(repo, contract, diff.from, diff.changes).all());
}
