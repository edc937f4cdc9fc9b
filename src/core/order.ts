const SURROGATE = /[\ud800-\udfff]/;

/** `<` compares UTF-16 units, which puts an emoji before the last letters of the basic plane. */
export function byCodePoint(a: string, b: string): number {
  if (SURROGATE.test(a) || SURROGATE.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : Number(a > b);
}

/** The first `limit` items in order. Most of a long list costs one comparison, as it cannot make the cut. */
export function firstInOrder<Item>(items: Item[], compare: (a: Item, b: Item) => number, limit: number): Item[] {
  let kept: Item[] = [];
  let last: Item | undefined;
  for (const item of items) {
    if (last !== undefined && compare(item, last) >= 0) continue;
    if (kept.push(item) < 2 * limit) continue;
    kept = kept.sort(compare).slice(0, limit);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, limit);
}
