import { batchSize, bisect } from "../core/bisect.ts";
import { type Check, type Contract, contracts } from "../core/contract.ts";
import { checksOf, gatingChecks, VERIFIED } from "../core/gates.ts";
import { readTarget, type Target } from "../git/refs.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { assessOne } from "./assess.ts";
import { knownHealth, noteHealth, redOnTarget, redTargetReason } from "./baseline.ts";
import type { CheckRun } from "./check-run.ts";
import { contractById } from "./find.ts";
import { exclusively, hold, land } from "./landing.ts";
import { debtStillOpen, holding, MOST_MOVES, placeDependents } from "./placement.ts";
import type { Receipt } from "./receipt.ts";
import type { Car } from "./stack.ts";
import { stackCars } from "./train-stack.ts";
import { admit, type Outcome, tryCheck } from "./trial.ts";
import { verifyWork } from "./verify.ts";

export interface Train {
  repo: Repository;
  runs: number;
  memory: Map<string, CheckRun>;
  /** Members' checks that have failed on some stack. They go on being run after their owner has landed. */
  carried: Map<string, Check>;
  /** What a member's receipt says beyond the journal. */
  notes: Map<string, Partial<Receipt>>;
}

interface Result {
  check: Check;
  outcome: Outcome;
}

/** How many subsets are tried on a red target when all the deliveries together do not turn it green. */
const MOST_RESCUES = 12;
/** Up to this many culprits are run again on the final target, which makes their failure current evidence. */
const MOST_RESTATED = 3;

/** Lands all of `ids` that can land on `branch`, batch by batch. */
export async function drive(train: Train, branch: string, ids: string[]): Promise<void> {
  const { repo } = train;
  const culprits: { car: Car; failures: Result[] }[] = [];
  let [queue, decided, idle] = [ids, 0, 0];
  while (queue.length > 0 && idle <= MOST_MOVES) {
    const target = await readTarget(repo, branch);
    const { cars, later } = await stackCars(repo, target, queue, batchSize(decided, culprits.length));
    const test = async (count: number, only?: Result[]) => failed(await resultsOn(train, cars.slice(0, count), only));
    // On a target that is red alone, bisecting would only lead down to it.
    const suspects = (await test(cars.length)).filter(({ check }) => knownHealth(repo, target, check) === false);
    let inherent = await redAlone(train, target, cars, suspects);
    const { green, failures } = inherent.length > 0 ? { green: 0, failures: [] } : await bisect(cars.length, test);
    if (green === 0 && inherent.length === 0) inherent = await redAlone(train, target, cars, failures);

    let done = 0;
    if (inherent.length > 0) done = (await rescue(train, target, cars, inherent)) ? 0 : cars.length;
    else {
      const outcome = green > 0 ? await landTogether(train, target, cars.slice(0, green)) : "landed";
      const car = outcome === "landed" && failures.length > 0 ? cars[green] : undefined;
      if (car) {
        await blame(train, car, failures);
        culprits.push({ car, failures });
      }
      done = outcome === "moved" ? 0 : green + (car ? 1 : 0);
    }
    const next = [...cars.slice(done).map(({ contract }) => contract.id), ...later];
    idle = next.length < queue.length ? 0 : idle + 1;
    decided += done;
    queue = next;
  }
  for (const id of queue) hold(repo, contractById(repo, id), `${branch} kept moving while the checks ran.`);
  if (culprits.length <= MOST_RESTATED) for (const { car, failures } of culprits) await restate(train, car, failures);
}

const failed = (results: Result[]): Result[] => results.filter(({ outcome }) => outcome.verdict !== "passed");

/** Runs each distinct check of `cars` on the top one, or with `only` just looks for those failures again. */
async function resultsOn(train: Train, cars: Car[], only?: Result[]): Promise<Result[]> {
  const top = cars.at(-1);
  if (!top) return [];
  const owners = new Map<string, { check: Check; owner: string }>();
  for (const { contract } of cars) {
    for (const check of gatingChecks(contract))
      if (!owners.get(check.id)?.check.name) owners.set(check.id, { check, owner: contract.id });
  }
  for (const check of train.carried.values()) {
    const isLanded = check.from !== undefined && contractById(train.repo, check.from).state === "landed";
    if (isLanded && !owners.has(check.id)) owners.set(check.id, { check, owner: check.from ?? "" });
  }
  const rulings = cars.map(({ ruling }) => ruling);
  const results: Result[] = [];
  for (const { check, owner } of owners.values()) {
    const sought = only?.find((failure) => failure.check.id === check.id);
    if (only && !sought) continue;
    const outcome = await tryCheck(train.repo, {
      ...{ contract: top.contract, commit: top.commit, check, rulings },
      probe: sought?.outcome.restored === false,
      memory: { runs: train.memory, tree: top.diff.to },
    });
    train.runs += outcome.runs;
    if (outcome.verdict === "failed" && check.name === undefined && !train.carried.has(check.id)) {
      train.carried.set(check.id, { from: owner, ...check });
    }
    results.push({ check, outcome });
  }
  return results;
}

/** The names of the project checks among `failures` that fail on the target alone. */
async function redAlone(train: Train, target: Target, cars: Car[], failures: Result[]): Promise<string[]> {
  const names: string[] = [];
  for (const { check, outcome } of failures) {
    if (!cars[0] || check.name === undefined || outcome.verdict !== "failed" || outcome.restored) continue;
    const { red, runs } = await redOnTarget(train.repo, cars[0].contract, target, check, train.memory);
    train.runs += runs;
    if (red) names.push(check.name);
  }
  return names;
}

/** Looks for deliveries that turn a red target green without the others. If none do, all are held. */
async function rescue(train: Train, target: Target, cars: Car[], names: string[]): Promise<boolean> {
  const ids = cars.map(({ contract }) => contract.id);
  const singles = ids.length > 1 ? ids.map((id) => [id]) : [];
  const allButOne = ids.length > 2 ? ids.map((left) => ids.filter((id) => id !== left)) : [];
  for (const subset of [singles, allButOne].flatMap((subsets) => subsets.slice(0, MOST_RESCUES))) {
    const stacked = (await stackCars(train.repo, target, subset, subset.length)).cars;
    if (stacked.length === 0 || failed(await resultsOn(train, stacked)).length > 0) continue;
    return (await landTogether(train, target, stacked)) !== "held";
  }
  for (const car of cars) {
    // A lone delivery's results are about its own snapshot, so they are its evidence.
    if (cars.length === 1) await blame(train, car, await resultsOn(train, cars));
    hold(train.repo, car.contract, redTargetReason(target.branch, names));
    train.notes.set(car.contract.id, { ...train.notes.get(car.contract.id), redOnTarget: names });
  }
  return false;
}

/** All that decides a landing besides checks. */
function offerOf({ state, delivery, terms, gates, after, inherited, testimony }: Contract): string {
  const verdicts = Object.values(testimony).flatMap(([newest]) => (newest?.gate === VERIFIED ? [] : newest?.seq));
  return JSON.stringify([state, delivery, terms.id, gates, after, inherited, verdicts]);
}

/** Lands cars whose top has passed every check, unless the target or a member changed while the checks ran. */
async function landTogether(train: Train, target: Target, cars: Car[]): Promise<"landed" | "held" | "moved"> {
  const { repo } = train;
  const results = await resultsOn(train, cars);
  const members = cars.map(({ contract }) => contract.id);
  const tree = cars.at(-1)?.diff.to ?? "";
  return exclusively(repo, async () => {
    const now = await readTarget(repo, target.branch);
    if (now.commit !== target.commit || failed(results).length > 0) return "moved";
    for (const { contract } of cars) {
      if (offerOf(contractById(repo, contract.id)) !== offerOf(contract) || !(await debtStillOpen(repo, contract)))
        return "moved";
    }
    journal(repo).transaction(() => {
      for (const { contract } of cars) {
        const own = new Set(gatingChecks(contract).map(({ id }) => id));
        for (const { check, outcome } of results.filter(({ check }) => own.has(check.id))) {
          admit(repo, contract, check, outcome, { ...contract.delivery, tree, base: target.tree, members });
        }
      }
    });
    const outcome = await land(repo, now, cars);
    if (outcome !== "landed") return outcome;
    for (const { check } of results) noteHealth(repo, target.branch, tree, check, true);
    await placeDependents(repo, members);
    return outcome;
  });
}

/** Gives a car the results on its own snapshot. Another member's check that it broke gates it from now on. */
async function blame(train: Train, { contract, diff }: Car, results: Result[]): Promise<void> {
  const { repo } = train;
  const own = new Set(gatingChecks(contract).map(({ id }) => id));
  const stops = await exclusively(repo, () =>
    results.flatMap(({ check, outcome }) => {
      if (contractById(repo, contract.id).state !== "open") return [];
      if (!own.has(check.id) && outcome.verdict === "failed") {
        const from = train.carried.get(check.id)?.from ?? "another contract";
        journal(repo).append(contracts, contract.id, { kind: "blamed", check: { ...check, from } });
      }
      return admit(repo, contract, check, outcome, { ...contract.delivery, tree: diff.to, base: diff.from }) ?? [];
    }),
  );
  const target = await readTarget(repo, contract.target);
  const offer = { contract: contractById(repo, contract.id), commit: contract.delivery.commit, target };
  train.notes.set(contract.id, { stops, requirements: (await assessOne(repo, offer)).requirements });
}

async function restate(train: Train, car: Car, failures: Result[]): Promise<void> {
  const { repo } = train;
  const contract = contractById(repo, car.contract.id);
  const checks = checksOf(contract).filter(({ id }) =>
    failures.some(({ check, outcome }) => check.id === id && outcome.verdict === "failed"),
  );
  if (contract.state !== "open" || contract.delivery?.commit !== car.contract.delivery.commit || checks.length === 0)
    return;
  if ((await readTarget(repo, contract.target)).tree === car.diff.from) return;
  const receipt = await holding(repo, contract, () =>
    verifyWork(repo, contract, checks, Promise.resolve(car.contract.delivery)),
  );
  train.runs += receipt?.runs ?? 0;
  if (receipt) train.notes.set(contract.id, { stops: receipt.stops, redOnTarget: receipt.redOnTarget });
}
