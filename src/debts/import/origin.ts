import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { DebtHead } from "../../core/debt.ts";
import { digest } from "../../core/digest.ts";
import { slug } from "../../core/ids.ts";
import type { Format, Item } from "./item.ts";

export const PIPED = "stdin";

/** Debts imported before, by backlog and then by their id there. */
export type Origins = Map<string, Map<string, DebtHead>>;

export function originsOf(debts: Iterable<DebtHead>, format: Format): Origins {
  const origins: Origins = new Map();
  for (const debt of debts) {
    const [, from, scope = "", id = ""] = /^(\w+):([^#]*)#(.*)$/s.exec(debt.source ?? "") ?? [];
    if (from === format) origins.set(scope, (origins.get(scope) ?? new Map()).set(id, debt));
  }
  return origins;
}

/**
 * Which backlog `items` are from. A name alone cannot tell: files move or are replaced, and a pipe has none.
 * So titles are compared with those imported under the same ids, which the debts' file names remember.
 */
export function chooseScope(name: string, items: Item[], origins: Origins, root: string): string {
  const isAddress = items[0]?.scope !== undefined;
  if (isAddress && origins.has(name)) return name;
  let best = { scope: "", score: 0 };
  for (const [scope, debts] of origins) {
    const base = scope.replace(/~[0-9a-f]{8}$/, "");
    const isFile = existsSync(resolve(root, base));
    // An address may name an earlier dump's repository, but two repositories are never one.
    const mayHaveMoved = base === PIPED || (isAddress ? isFile || /\.json$/i.test(base) : name === PIPED || !isFile);
    if (base !== name && !mayHaveMoved) continue;
    const shared = items.filter(({ id }) => debts.has(id));
    const same = shared.filter(({ id, title }) => {
      const debt = debts.get(id);
      return debt?.title === title || debt?.id.replace(/^.*\/|-[0-9a-f]+$/g, "") === slug(title);
    }).length;
    const continues = shared.length === 0 && items.some(({ needs }) => needs?.some((id) => debts.has(id)));
    const isSameFile = base === name && name !== PIPED && (same > 0 || shared.length < 2);
    const fits = isSameFile || same * 2 > shared.length || (base === name && continues);
    const score = fits ? 1 + same * 2 + Number(base === name) : 0;
    if (score > best.score) best = { scope, score };
  }
  if (best.score > 0) return best.scope;
  return origins.has(name) ? `${name}~${digest(items.map(({ title }) => title).join("\n")).slice(0, 8)}` : name;
}
