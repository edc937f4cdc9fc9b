import { type FSWatcher, readdirSync, statSync, watch } from "node:fs";
import { join } from "node:path";

/** Hears of a change to the entry `name` of a folder. */
export type Heard = (name: string) => void;

/** Watches a changing set of folders. Node's recursive watch would take a handle for every file on Linux. */
export class Folders {
  readonly #watched = new Map<string, { watcher: FSWatcher; identity: string }>();
  readonly #missed: () => void;

  /** `missed` is called when a folder exists and cannot be watched, as when the system is out of handles. */
  constructor(missed: () => void) {
    this.#missed = missed;
  }

  /** Watches exactly those of `folders` that exist. Returns whether any is new. */
  set(folders: string[], heard: Heard): boolean {
    const wanted = new Map(folders.map((folder) => [folder, identityOf(folder)]));
    for (const [folder, { watcher, identity }] of this.#watched) {
      if (wanted.get(folder) === identity) continue;
      watcher.close();
      this.#watched.delete(folder);
    }
    const { size } = this.#watched;
    for (const [folder, identity] of wanted) {
      if (!identity || this.#watched.has(folder)) continue;
      try {
        const watcher = watch(folder, { persistent: false }, (_, name) => heard(name ?? ""));
        this.#watched.set(folder, { watcher: watcher.on("error", () => this.#watched.delete(folder)), identity });
      } catch {
        this.#missed();
      }
    }
    return this.#watched.size > size;
  }
}

/** A folder that is removed and made again needs a new watcher, and may get its old inode. */
function identityOf(folder: string): string | undefined {
  try {
    const stat = statSync(folder);
    return stat.isDirectory() ? `${stat.ino} ${stat.birthtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** A folder and all below it, without following links. */
export function treeOf(folder: string): string[] {
  try {
    const below = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return [folder, ...below.flatMap(({ name }) => treeOf(join(folder, name)))];
  } catch {
    return [];
  }
}
