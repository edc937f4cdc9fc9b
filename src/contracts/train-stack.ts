import { unmet } from "../core/evidence.ts";
import { VERIFIED } from "../core/gates.ts";
import { regionMatcher } from "../core/region.ts";
import type { Target } from "../git/refs.ts";
import { merge } from "../git/trees.ts";
import type { Repository } from "../store/project.ts";
import { type Assessment, assess, waitingFor } from "./assess.ts";
import { judgeMerge } from "./candidate.ts";
import { contractById } from "./find.ts";
import { debtStillOpen, holding } from "./placement.ts";
import { type Car, type Delivered, isDelivered, makeCar, withRuling } from "./stack.ts";

export function lacksOnlyChecks({ requirements }: Assessment): boolean {
  return unmet(requirements).every(({ gate }) => gate === VERIFIED);
}

/** Prerequisites come before what waits on them. Otherwise the order is kept. */
export function inDependencyOrder(members: Delivered[]): Delivered[] {
  const byId = new Map(members.map((member) => [member.id, member]));
  const ordered = new Set<Delivered>();
  const entered = new Set<string>();
  const stack = members.toReversed();
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    if (entered.has(top.id)) ordered.add(stack.pop() as Delivered);
    else stack.push(...top.after.flatMap((id) => (entered.has(id) ? [] : (byId.get(id) ?? []))));
    entered.add(top.id);
  }
  return [...ordered];
}

/**
 * Stacks `ids` on the target. `later` may ride in a later batch, and whatever is in neither
 * cannot land as things are.
 */
export async function stackCars(
  repo: Repository,
  target: Target,
  ids: string[],
): Promise<{ cars: Car[]; later: string[] }> {
  const batch = ids.map((id) => contractById(repo, id)).filter(isDelivered);
  const assessments = await assess(
    repo,
    batch.map((contract) => ({ contract, commit: contract.delivery.commit, target })),
  );
  const cars: Car[] = [];
  const later = new Set<string>();
  const stacked = new Set<string>();
  /** Whether each path changed so far is in the Rewrites of the member that changed it. */
  const rewritten = new Map<string, boolean>();
  for (const [at, contract] of batch.entries()) {
    const alone = assessments[at] as Assessment;
    const waiting = waitingFor(repo, contract).filter((id) => !stacked.has(id));
    if (!lacksOnlyChecks(alone) || waiting.some((id) => !later.has(id))) continue;
    const [first, last] = [cars[0], cars.at(-1)];
    // One run speaks for every member only if they share a setup.
    if (waiting.length > 0 || (first && first.contract.rules.setupId !== contract.rules.setupId)) {
      later.add(contract.id);
      continue;
    }
    const below = last ? { commit: last.commit, tree: last.diff.to } : target;
    const merged = last || !alone.merged ? await merge(repo, below.commit, contract.delivery.commit) : alone.merged;
    // What clashes only with another member gets its own turn, in case that member does not land.
    if (last && alone.merged?.tree && (!merged.tree || merged.tree === below.tree)) {
      later.add(contract.id);
      continue;
    }
    const judged = await holding(repo, contract, () => judgeMerge(repo, contract, below.tree, merged));
    if (!judged || !(await debtStillOpen(repo, contract))) continue;
    const { rewrites } = contract.terms;
    const mayRewrite = rewrites.length > 0 ? regionMatcher(rewrites) : () => false;
    const paths = judged.diff.changes.map(({ path }) => path);
    // A judging file that only one of two members may rewrite has no one version to put back.
    const disputed = paths.some((path) => rewritten.get(path) === !mayRewrite(path));
    if (disputed || withRuling(repo, contract, judged.ruling) !== contract) {
      later.add(contract.id);
      continue;
    }
    cars.push(await makeCar(repo, contract, below.commit, judged));
    stacked.add(contract.id);
    for (const path of paths) rewritten.set(path, mayRewrite(path));
  }
  return { cars, later: [...later] };
}
