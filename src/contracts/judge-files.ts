import type { Check, Contract } from "../core/contract.ts";
import { checksOf } from "../core/gates.ts";
import { onlyAppendsTests, steersRun } from "../core/judging/appended.ts";
import { isManifest, withRunnerSettings } from "../core/judging/manifests.ts";
import { type Kind, kindByName } from "../core/judging/names.ts";
import { regionMatcher } from "../core/region.ts";
import type { Change } from "../git/trees.ts";
import type { Repository } from "../store/project.ts";
import { isFile, textsOf } from "./judge-objects.ts";
import { lineOf, type Reach, reachOf } from "./judge-reach.ts";

/** A change to a judging file. */
export interface Finding {
  change: Change;
  needsReview: boolean;
  /** A new file that the check names, and so cannot do without. */
  stays: boolean;
  /** For a manifest: the delivered text with the target's runner settings. */
  text?: string;
}

export const covers = (paths: Set<string>, path: string): boolean =>
  paths.size > 0 && lineOf(path.toLowerCase()).some((part) => paths.has(part));

/** The same question about a set of changes, for any check. Answers are remembered. */
export function examiner(
  repo: Repository,
  contract: Contract,
  tree: string,
  changes: Change[],
): { findings(check?: Check): Promise<Finding[]>; all(): Promise<Finding[]> } {
  const isListed = regionMatcher(contract.rules.judging);
  const hooks = (contract.rules.setup.create ?? [])
    .map(({ argv }) => argv.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(" "))
    .join("\n");

  const kindOf = ({ path, before, after }: Change, reaches: Reach[]): Kind | undefined => {
    // A link or a submodule may stand for a whole folder.
    const mayBeFolder = [before, after].some((entry) => entry && !isFile(entry));
    const names = mayBeFolder ? [path, `${path}/`, `${path}/__init__.py`] : [path];
    const [kind] = names.flatMap((name) => kindByName(name, !before) ?? []);
    return kind ?? (isListed(path) || reaches.some(({ judging }) => covers(judging, path)) ? "runner" : undefined);
  };

  let setup: Promise<Reach> | undefined;
  const examine = async (script: string): Promise<Finding[]> => {
    setup ??= reachOf(repo, hooks, tree, changes);
    const reaches = [await setup, await reachOf(repo, script, tree, changes)] as const;
    const suspects = changes
      .map((change) => ({ change, kind: kindOf(change, [...reaches]) }))
      .filter(({ change, kind }) => kind || isManifest(change.path));
    const isCode = (path: string): boolean => /\.([cm]?[jt]sx?|py|go|rs)$/.test(path);
    const toRead = suspects.filter(({ change, kind }) => !kind || (kind === "test" && isCode(change.path)));
    const textOf = await textsOf(
      repo,
      toRead.flatMap(({ change }) => [change.before, change.after]),
    );
    const findings: Finding[] = [];
    for (const { change, kind } of suspects) {
      const { path, before, after } = change;
      const [old, text] = [textOf(before), textOf(after)];
      const isPlain = isFile(after) && (!before || isFile(before));
      // A check that names `node_modules/.bin/jest` means what setup installs.
      const isInstalled = kindByName(path.replace(/[^/]*$/, ""), false) === "runner";
      const stays = !before && !isInstalled && covers(reaches[1].named, path);
      if (!kind && isPlain) {
        const restored = await withRunnerSettings(path, old, text);
        const isWhole = restored === old;
        if (restored !== text) findings.push({ change, needsReview: true, stays, ...(!isWhole && { text: restored }) });
        continue;
      }
      const adds = before
        ? before.mode === after?.mode && isCode(path) && onlyAppendsTests(old, text)
        : !steersRun(path, text);
      findings.push({ change, needsReview: stays || !(kind === "test" && isPlain && adds), stays });
    }
    return findings;
  };

  const answers = new Map<string, Promise<Finding[]>>();
  const findings = (check?: Check): Promise<Finding[]> => {
    const script = check?.script ?? "";
    const answer = answers.get(script) ?? examine(script);
    answers.set(script, answer);
    return answer;
  };
  const all = async (): Promise<Finding[]> => {
    const checks = checksOf(contract);
    let found: Finding[] = [];
    for (const check of checks.length > 0 ? checks : [undefined]) found = found.concat(await findings(check));
    return found;
  };
  return { findings, all };
}
