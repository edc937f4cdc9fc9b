/** What a search of a stack found. */
export interface Bisection<Failure> {
  /** How many cars, from the bottom, pass every check together. */
  green: number;
  /** What fails once the next car is added. Empty when the whole stack is green. */
  failures: Failure[];
}

/**
 * Finds a green prefix of `length` cars that the next car turns red. `test(count, only)` gives what fails on the first
 * `count` cars, trying just the failures in `only` when that is given. Nothing is called green before all of it passed.
 */
export async function bisect<Failure>(
  length: number,
  test: (count: number, only?: Failure[]) => Promise<Failure[]>,
): Promise<Bisection<Failure>> {
  const found: Bisection<Failure> = { green: length, failures: [] };
  while (found.green > 0) {
    let failures = await test(found.green);
    if (failures.length === 0) break;
    let [low, high] = [0, found.green];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      const failing = await test(middle, failures);
      if (failing.length === 0) low = middle;
      else [high, failures] = [middle, failing];
    }
    [found.green, found.failures] = [low, failures];
  }
  return found;
}

/** How many to stack next. Past about one failure in five, a batch costs more runs than going one by one. */
export function batchSize(decided: number, failed: number): number {
  if (failed < 2) return Number.POSITIVE_INFINITY;
  const between = (decided + 4) / failed;
  return between < 5 ? 1 : Math.floor(between);
}
