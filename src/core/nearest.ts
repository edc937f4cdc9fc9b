import { distance } from "fastest-levenshtein";

/** The known word that `word` most likely misspells, if any is within `within` edits. */
export function nearest(
  word: string,
  known: Iterable<string>,
  within: number = Math.max(2, word.length / 3),
): string | undefined {
  let best: string | undefined;
  let least = Math.floor(within) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to an error, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const match = nearest(word, known);
  return match ? ` Did you mean ${match}?` : "";
}
