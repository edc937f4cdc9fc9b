import { batchSize, bisect } from "../core/bisect.ts";
import { gatingChecks } from "../core/gates.ts";
import { readTarget, type Target } from "../git/refs.ts";
import { knownHealth, redTargetReason } from "./baseline.ts";
import { contractById } from "./find.ts";
import { hold } from "./landing.ts";
import { MOST_MOVES } from "./placement.ts";
import type { Car } from "./stack.ts";
import { failed, type Result, redAlone, resultsOn, type Train } from "./train-checks.ts";
import { stackCars } from "./train-stack.ts";
import { blame, type Culprit, changedSinceStacked, landTogether, restate } from "./train-verdicts.ts";

/** How many subsets are tried on a red target when all the deliveries together do not turn it green. */
const MOST_RESCUES = 12;
/** Up to this many culprits are run again on the final target. */
const MOST_RESTATED = 3;

/** How many cars, from the bottom, were landed, held or blamed. The others ride again. */
interface Progress {
  done: number;
  culprit?: Culprit;
}

/** Lands all of `ids` that can land on `branch`, batch by batch. */
export async function drive(train: Train, branch: string, ids: string[]): Promise<void> {
  const { repo } = train;
  const culprits: Culprit[] = [];
  const loners: Culprit[] = [];
  train.carried.clear();
  let [queue, decided, idle] = [ids, 0, 0];
  while (queue.length > 0 && idle <= MOST_MOVES) {
    const target = await readTarget(repo, branch);
    const size = batchSize(decided, culprits.length);
    const { cars, later } = await stackCars(repo, target, queue.slice(0, size));
    const ousted = await failingAlone(train, target, cars);
    if (ousted.length > 0) {
      const gone = new Set(ousted.map(({ car }) => car.contract.id));
      queue = queue.filter((id) => !gone.has(id));
      loners.push(...ousted);
      continue;
    }
    const { done, culprit } = await decide(train, target, cars);
    if (culprit) culprits.push(culprit);
    const next = [...cars.slice(done).map(({ contract }) => contract.id), ...later, ...queue.slice(size)];
    idle = next.length < queue.length ? 0 : idle + 1;
    decided += done;
    queue = next;
  }
  for (const id of queue) hold(repo, contractById(repo, id), `${branch} kept moving while the checks ran.`);
  const blamed = [...loners, ...culprits];
  if (blamed.length <= MOST_RESTATED) for (const culprit of blamed) await restate(train, culprit);
}

/** A check that only one member has most often fails by that member's fault, which one run shows without bisecting. */
async function failingAlone(train: Train, target: Target, cars: Car[]): Promise<Culprit[]> {
  const found = new Map<string, Culprit>();
  for (const failure of cars.length > 1 ? failed(await resultsOn(train, cars)) : []) {
    const { id, name } = failure.check;
    const [owner, other] = cars.filter(({ contract }) => gatingChecks(contract).some((check) => check.id === id));
    if (!owner || other || name !== undefined || train.carried.has(id) || found.has(owner.contract.id)) continue;
    const [car] = (await stackCars(train.repo, target, [owner.contract.id])).cars;
    const failures = car ? failed(await resultsOn(train, [car], [failure])) : [];
    if (!car || failures.length === 0 || changedSinceStacked(train.repo, car)) continue;
    await blame(train, car, failures);
    found.set(owner.contract.id, { car, failures });
  }
  return [...found.values()];
}

/** Lands the green bottom of one batch, and blames the car that turns it red. */
async function decide(train: Train, target: Target, cars: Car[]): Promise<Progress> {
  const test = async (count: number, only?: Result[]): Promise<Result[]> =>
    failed(await resultsOn(train, cars.slice(0, count), only));
  // On a target that is red alone, bisecting would only lead down to it.
  const suspects = (await test(cars.length)).filter(({ check }) => knownHealth(train.repo, target, check) === false);
  let red = await redAlone(train, target, cars, suspects);
  const { green, failures } = red.length > 0 ? { green: 0, failures: [] } : await bisect(cars.length, test);
  if (green === 0 && red.length === 0) red = await redAlone(train, target, cars, failures);

  const names = red.flatMap(({ name }) => name ?? []);
  if (names.length > 0) return { done: (await rescue(train, target, cars, names)) ? 0 : cars.length };
  // Someone else's commit broke a landed member's check, which is not held against those still waiting.
  for (const { id } of red) train.carried.delete(id);
  if (red.length > 0) return { done: 0 };

  const landing = green > 0 ? await landTogether(train, target, cars.slice(0, green)) : "landed";
  if (landing === "moved") return { done: 0 };
  const car = cars[green];
  if (landing === "held" || !car || changedSinceStacked(train.repo, car)) return { done: green };
  await blame(train, car, failures);
  return { done: green + 1, culprit: { car, failures } };
}

/** Looks for deliveries that turn a red target green without the others. If none do, all are held. */
async function rescue(train: Train, target: Target, cars: Car[], names: string[]): Promise<boolean> {
  const ids = cars.map(({ contract }) => contract.id);
  const tried = ids.slice(0, MOST_RESCUES);
  const singles = ids.length > 1 ? tried.map((id) => [id]) : [];
  const allButOne = ids.length > 2 ? tried.map((left) => ids.filter((id) => id !== left)) : [];
  for (const subset of [...singles, ...allButOne]) {
    const stacked = (await stackCars(train.repo, target, subset)).cars;
    if (stacked.length === 0 || failed(await resultsOn(train, stacked)).length > 0) continue;
    if ((await landTogether(train, target, stacked)) !== "held") return true;
    // The fixes keep the reason for which they were held.
    return holdRed(
      train,
      target,
      cars.filter(({ contract }) => !subset.includes(contract.id)),
      names,
    );
  }
  // The target may have been mended while the checks ran.
  if ((await readTarget(train.repo, target.branch)).commit !== target.commit) return true;
  // A lone delivery's results are about its own snapshot, so they are its evidence.
  if (cars[0] && cars.length === 1) await blame(train, cars[0], await resultsOn(train, cars));
  return holdRed(train, target, cars, names);
}

function holdRed(train: Train, target: Target, cars: Car[], names: string[]): false {
  for (const { contract } of cars) {
    hold(train.repo, contract, redTargetReason(target.branch, names));
    train.notes.set(contract.id, { ...train.notes.get(contract.id), redOnTarget: names });
  }
  return false;
}
