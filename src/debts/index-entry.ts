import type { Stats } from "node:fs";
import { type BrokenDebt, blankDebt, type DebtFields, type DebtHead } from "../core/debt.ts";

/** An id, the stat that the entry is true of, and what was read. Positions parse in half the time of keys. */
export type Entry = [id: string, inode: number, size: number, modified: number, changed: number, read: Packed | string];

/** The fields that most debts leave alone come last, and only if they are set. */
type Packed = [
  title: string,
  state: DebtHead["state"],
  priority: number,
  needs: string[] | 0,
  createdAt: string | null,
  updatedAt: string | null,
  others?: Partial<DebtFields>,
];

/** Most lists are empty, and are stored as nothing. */
const NONE = Object.freeze([] as string[]) as string[];
const BLANK = blankDebt("");
const OTHERS = (Object.keys(BLANK) as (keyof DebtFields)[]).filter(
  (key) => !["title", "state", "priority", "needs", "createdAt", "updatedAt"].includes(key),
);

function pack(debt: DebtHead): Packed {
  const { title, state, priority, needs, createdAt, updatedAt } = debt;
  const packed: Packed = [title, state, priority, needs.length > 0 ? needs : 0, createdAt, updatedAt];
  const others = OTHERS.filter((key) => JSON.stringify(debt[key]) !== JSON.stringify(BLANK[key]));
  if (others.length > 0) packed.push(Object.fromEntries(others.map((key) => [key, debt[key]])));
  return packed;
}

export function unpack(id: string, p: Packed): DebtHead {
  // biome-ignore format: a literal is several times faster than a spread of the blank debt
  const debt: DebtHead = {
    id, title: p[0], state: p[1], priority: p[2],
    kind: BLANK.kind, impact: BLANK.impact, effort: BLANK.effort, risk: BLANK.risk, infoGain: BLANK.infoGain,
    needs: p[3] || NONE, supersedes: NONE, relates: NONE,
    parent: null, note: "", createdAt: p[4], updatedAt: p[5], proposedBy: null, source: null,
  };
  return p.length > 6 ? Object.assign(debt, p[6]) : debt;
}

export function entryOf(stat: Stats, read: DebtHead | BrokenDebt): Entry {
  const content = "problem" in read ? read.problem : pack(read);
  return [read.id, stat.ino, stat.size, Math.floor(stat.mtimeMs), Math.floor(stat.ctimeMs), content];
}

export function isTrueOf(entry: Entry, stat: Stats): boolean {
  const sameTimes = entry[3] === Math.floor(stat.mtimeMs) && entry[4] === Math.floor(stat.ctimeMs);
  return sameTimes && entry[1] === stat.ino && entry[2] === stat.size;
}

/**
 * File times advance in ticks, so a file that changed in this tick can change again and keep its stat.
 * Times in whole seconds mark a file system with long ticks.
 */
export function mayChangeUnseen({ ctimeMs }: Stats, now: number): boolean {
  return Math.abs(now - ctimeMs) < (ctimeMs % 1000 === 0 ? 2100 : 30);
}
