import { createHash } from "node:crypto";
import { constants, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, statSync, utimesSync } from "node:fs";
import { cp, readdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Rules } from "../core/contract.ts";
import { randomHex } from "../core/ids.ts";
import { blockedParent } from "../git/scratch-paths.ts";
import { type Project, workDir } from "../store/project.ts";
import { MEBIBYTE, namesIn, readJson, remove, writeAtomic } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";

const ENTRIES_KEPT = 4;
const COPY = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

interface Entry {
  /** Where setup ran. */
  folder: string;
  paths: string[];
  /** Text files and links that name `folder`, such as a virtual environment's scripts and .pth files. */
  mentions: string[];
}

export interface Cache {
  /** False when the hooks have to run. */
  restore(): Promise<boolean>;
  fill(): Promise<void>;
}

const digest = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex").slice(0, 32);

/** The cache for a folder that is about to be set up. None applies where it would replace files that are there. */
export function cacheFor(project: Project, folder: string, setup: Rules["setup"]): Cache | undefined {
  const { key = [], paths = [] } = setup.cache ?? {};
  const taken = (path: string): unknown =>
    blockedParent(folder, path) ?? lstatSync(join(folder, path), { throwIfNoEntry: false });
  const keyFiles = key.map((path) => join(folder, path));
  if (paths.length === 0 || paths.some(taken)) return undefined;
  // A key that names no file, such as a folder or a glob, would never change.
  const present = keyFiles.filter((file) => existsSync(file));
  if (present.length === 0 || present.some((file) => !statSync(file).isFile())) return undefined;
  const contents = keyFiles.map((file) => present.includes(file) && digest(readFileSync(file)));
  const store = workDir(project, "cache");
  const anywhere = join(store, digest(JSON.stringify([setup.create, setup.cache, contents, process.arch])));
  const onlyHere = `${anywhere}-${digest(folder)}`;
  return {
    restore: async () => (await restore(anywhere, folder)) || restore(onlyHere, folder),
    async fill() {
      const release = tryLock(`${store}.lock`);
      if (!release) return;
      const draft = `${store}.draft`;
      try {
        remove(draft);
        const made = paths.filter((path) => !blockedParent(folder, path) && existsSync(join(folder, path)));
        const reach = made.length > 0 ? await draftEntry(draft, folder, made) : "nowhere";
        if (reach === "nowhere") return;
        mkdirSync(store, { recursive: true });
        renameSync(draft, reach === "anywhere" ? anywhere : onlyHere);
        evict(store);
      } catch (error) {
        project.progress({ event: "cache", message: `The setup cache was not filled: ${(error as Error).message}` });
      } finally {
        remove(draft);
        release();
      }
    },
  };
}

/** Copies what setup made, and says where it can be restored without leading back to `folder`. */
async function draftEntry(draft: string, folder: string, paths: string[]): Promise<"anywhere" | "here" | "nowhere"> {
  const files = join(draft, "files");
  for (const path of paths) await cp(join(folder, path), join(files, path), COPY);
  const mentions: string[] = [];
  let movable = true;
  const names = [folder, encodeURI(folder)];
  const folders = [""];
  for (const parent of folders) {
    for (const item of await readdir(join(files, parent), { withFileTypes: true })) {
      const path = join(parent, item.name);
      const file = join(files, path);
      if (item.isDirectory()) folders.push(path);
      const bytes = item.isDirectory() ? undefined : await contentOf(file);
      if (!bytes || !names.some((name) => bytes.includes(name))) continue;
      // The project itself was installed as a copy, which would stand in for the code under test.
      if (item.name === "direct_url.json" && !/"editable":\s*true/.test(String(bytes))) return "nowhere";
      if (basename(parent) === "__pycache__") await rm(file);
      else if (bytes.includes(0)) movable = false;
      else mentions.push(path);
    }
  }
  writeAtomic(join(draft, "entry.json"), JSON.stringify({ folder, paths, mentions } satisfies Entry));
  return movable ? "anywhere" : "here";
}

function contentOf(file: string): Promise<Buffer> {
  return lstatSync(file).isSymbolicLink() ? readlink(file, "buffer") : readFile(file);
}

async function restore(at: string, folder: string): Promise<boolean> {
  const entry = readJson(join(at, "entry.json"), 256 * MEBIBYTE) as Entry | undefined;
  // A path is written bare into scripts, so one that needs quoting cannot take another's place.
  const quotable = (path: string): boolean => /[^\w./:\\-]/.test(path);
  if (!entry || (entry.mentions.length > 0 && quotable(folder) && !quotable(entry.folder))) return false;
  const latin1 = (text: string): string => Buffer.from(text).toString("latin1");
  try {
    utimesSync(at, new Date(), new Date());
    for (const path of entry.paths) await cp(join(at, "files", path), join(folder, path), COPY);
    for (const file of entry.folder === folder ? [] : entry.mentions.map((path) => join(folder, path))) {
      const parts = (await contentOf(file)).toString("latin1").split(latin1(entry.folder));
      const moved = Buffer.from(parts.join(latin1(folder)), "latin1");
      if (lstatSync(file).isSymbolicLink()) await rm(file).then(() => symlink(moved, file));
      else await writeFile(file, moved);
    }
    return true;
  } catch {
    // The entry was evicted meanwhile, or cannot be rewritten. The hooks make the same.
    for (const path of entry.paths) remove(join(folder, path));
    return false;
  }
}

function evict(store: string): void {
  const entries = namesIn(store).map((name) => join(store, name));
  for (const old of entries.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs).slice(ENTRIES_KEPT)) {
    // Renaming first makes a restore that is under way fail, instead of copying a part.
    const gone = `${old}.${randomHex(8)}`;
    renameSync(old, gone);
    remove(gone);
  }
}
