import type { Check, Contract } from "../core/contract.ts";
import { checksOf } from "../core/gates.ts";
import { onlyAppendsTests, steersRun } from "../core/judging/appended.ts";
import { isManifest, withRunnerSettings } from "../core/judging/manifests.ts";
import { type Kind, kindByName } from "../core/judging/names.ts";
import { regionMatcher } from "../core/region.ts";
import type { Change } from "../git/trees.ts";
import type { Repository } from "../store/project.ts";
import { isFile, textsOf } from "./judge-objects.ts";
import { covers, type Reach, reachOf } from "./judge-reach.ts";
import { rolesOf } from "./judge-roles.ts";

/** A change to a judging file. */
export interface Finding {
  change: Change;
  needsReview: boolean;
  /** A new file that the check names, and so cannot do without, or one that may be under test. */
  stays: boolean;
  /** For a manifest: the delivered text with the target's runner settings. */
  text?: string;
}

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

  const kindOf = ({ path, before, after }: Change): Kind | undefined => {
    // A link or a submodule may stand for a whole folder.
    const mayBeFolder = [before, after].some((entry) => entry && !isFile(entry));
    const names = mayBeFolder ? [path, `${path}/`, `${path}/__init__.py`] : [path];
    const [kind] = names.flatMap((name) => kindByName(name, !before) ?? []);
    return kind ?? (isListed(path) ? "runner" : undefined);
  };

  let setup: Promise<Reach> | undefined;
  const examine = async (script: string): Promise<Finding[]> => {
    setup ??= reachOf(repo, hooks, tree, changes);
    const reach = await reachOf(repo, script, tree, changes);
    const { region } = contract.terms;
    const roles = await rolesOf(repo, { script, tree, changes, region, reach, setup: await setup });
    const byRole = (path: string): Kind | undefined =>
      (roles.get(path) ?? "subject") === "subject" ? undefined : "runner";
    const suspects = changes
      .map((change) => ({
        change,
        kind: roles.get(change.path) === "stand-in" ? "runner" : (kindOf(change) ?? byRole(change.path)),
      }))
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
      const role = roles.get(path);
      const isNamed = !before && !isInstalled && role !== "stand-in" && covers(reach.named, path);
      const stays = isNamed || (role === "doubtful" && isPlain && !kindOf(change));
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
