import type { Stats } from "node:fs";
import type { BrokenDebt, DebtHead } from "../core/debt.ts";

/** An id, the stat that the entry is true of, and what was read. Positions parse in half the time of keys. */
export type Entry = [id: string, inode: number, size: number, modified: number, changed: number, read: Packed | string];

type Packed = ReturnType<typeof pack>;

/** Most lists are empty, and are stored as nothing. */
const NONE = Object.freeze([] as string[]) as string[];

// biome-ignore format: the order is the format
function pack(d: DebtHead): readonly [
  string, DebtHead["state"], number, string, number, number, number, number,
  string[] | 0, string[] | 0, string[] | 0, string | null, string, string | null, string | null, string | null, string | null,
] {
  const some = (ids: string[]): string[] | 0 => (ids.length > 0 ? ids : 0);
  return [
    d.title, d.state, d.priority, d.kind, d.impact, d.effort, d.risk, d.infoGain,
    some(d.needs), some(d.supersedes), some(d.relates), d.parent, d.note, d.createdAt, d.updatedAt, d.proposedBy, d.source,
  ];
}

export function unpack(id: string, p: Packed): DebtHead {
  // biome-ignore format: the order is the format
  return {
    id, title: p[0], state: p[1], priority: p[2], kind: p[3], impact: p[4], effort: p[5], risk: p[6], infoGain: p[7],
    needs: p[8] || NONE, supersedes: p[9] || NONE, relates: p[10] || NONE,
    parent: p[11], note: p[12], createdAt: p[13], updatedAt: p[14], proposedBy: p[15], source: p[16],
  };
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
