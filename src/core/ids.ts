import { Refusal } from "./refusal.ts";

const SLUG_LENGTH = 40;

/** Letters and digits of any script, joined by hyphens: safe as a file name and in a git ref. */
export function slug(title: string): string {
  const lower = title.normalize("NFKC").toLowerCase();
  // Unicode classes take a millisecond to compile, which plain ASCII need not pay.
  const words = lower.match(/^[ -~]*$/.test(lower) ? /[a-z0-9]+/g : /[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const letters = [...words.join("-")];
  const cut = letters.length > SLUG_LENGTH ? letters.lastIndexOf("-", SLUG_LENGTH) : letters.length;
  return letters.slice(0, cut > 0 ? cut : SLUG_LENGTH).join("") || "untitled";
}

/** Random enough that clones do not collide. Not for secrets. */
export function randomHex(length: number): string {
  return Array.from({ length }, () => Math.floor(Math.random() * 16).toString(16)).join("");
}

/** An id without its `kei/`, `debt/` or `aku/`. */
export function localName(id: string): string {
  return id.slice(id.indexOf("/") + 1);
}

/** Finds the one id that a whole id, a unique prefix or the closing hex names. */
export function selectId(ids: Iterable<string>, selector: string, what: { noun: string; list: string }): string {
  const exact: string[] = [];
  const partial: string[] = [];
  for (const id of selector === "" ? [] : ids) {
    if (id === selector) return id;
    const local = localName(id);
    const byHex = /^[0-9a-f]{4,}$/.test(selector) && (id.endsWith(`-${selector}`) || id.endsWith(`/${selector}`));
    if (local === selector || byHex) exact.push(id);
    else if (id.startsWith(selector) || local.startsWith(selector)) partial.push(id);
  }
  const found = exact.length > 0 ? exact : partial;
  if (found.length > 1) {
    throw new Refusal("ambiguous", `"${selector}" matches ${found.length} ${what.noun}s.`, {
      about: found.slice(0, 20),
      hint: "Give more of the id.",
    });
  }
  if (!found[0]) throw new Refusal("not-found", `No ${what.noun} matches "${selector}".`, { hint: what.list });
  return found[0];
}
