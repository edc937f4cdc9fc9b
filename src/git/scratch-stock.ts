import { type BigIntStats, chmodSync, lstatSync, readdirSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";

/**
 * The state of every path in a fresh checkout. A change time cannot be set back, so this shows edits that git's
 * index misses. Paths are bytes spelled in Latin-1, since a file name need not be UTF-8.
 */
export type Stock = Map<string, string>;

const statOf = (path: Buffer): BigIntStats => lstatSync(path, { bigint: true });
const namesIn = (path: Buffer): string[] => readdirSync(path, "latin1");
const below = (folder: string, path: string): Buffer =>
  Buffer.concat([Buffer.from(folder), Buffer.from(path, "latin1")]);

function markOf(stat: BigIntStats): string {
  const identity = `${stat.mode} ${stat.uid} ${stat.gid} ${stat.ino}`;
  return stat.isDirectory() ? identity : `${identity} ${stat.size} ${stat.mtimeNs} ${stat.ctimeNs}`;
}

/** `clock` is a file to write on the same file system, which tells that system's time. */
export async function takeStock(folder: string, clock: string): Promise<Stock> {
  const stats = new Map<string, BigIntStats>();
  let newest = 0n;
  const visit = (path: string): void => {
    const stat = statOf(below(folder, path));
    stats.set(path, stat);
    if (stat.isDirectory()) for (const name of namesIn(below(folder, path))) visit(`${path}/${name}`);
    else if (stat.ctimeNs > newest) newest = stat.ctimeNs;
  };
  visit("");
  // An edit within the tick in which git wrote the file would not show. Wait the tick out, or leave the file unlisted.
  let now = 0n;
  for (let tries = 0; now <= newest && tries < 12; tries++) {
    if (tries > 0) await new Promise((resolve) => setTimeout(resolve, 1));
    writeFileSync(clock, String(tries));
    now = statOf(Buffer.from(clock)).ctimeNs;
  }
  const settled = [...stats].filter(([, stat]) => stat.isDirectory() || stat.ctimeNs < now);
  return new Map(settled.map(([path, stat]) => [path, markOf(stat)]));
}

/** Removes all that is not as the stock lists it, and folders left empty. Links are not followed. */
export function prune(folder: string, stock: Stock): void {
  const survives = (path: string, parentIsIntact: boolean): boolean => {
    const full = below(folder, path);
    const stat = statOf(full);
    const intact = parentIsIntact && stock.get(path) === markOf(stat);
    if (!stat.isDirectory()) {
      if (!intact) unlinkSync(full);
      return intact;
    }
    if (!intact) chmodSync(full, 0o700);
    if (namesIn(full).filter((name) => survives(`${path}/${name}`, intact)).length > 0) return true;
    rmdirSync(full);
    return false;
  };
  if (lstatSync(folder, { throwIfNoEntry: false })) survives("", true);
}
