// Node's own loader and compile cache cost about a third of a short command: they resolve every chunk on its own, and
// keep no code for the functions that a command goes on to call. This keeps one file of compiled code for each verb.
import type { Script } from "node:vm";

const { mkdirSync, readFileSync, renameSync, writeFileSync } = process.getBuiltinModule("node:fs");
const { join } = process.getBuiltinModule("node:path");
const vm = process.getBuiltinModule("node:vm");

const STAMP = `${BUILD} ${process.version} ${process.arch}`;

/** In `KEIYAKU_HOME` rather than in temp, where a confined worker could plant code. */
function packPath(key: string): string {
  const { KEIYAKU_HOME, HOME } = process.env;
  const home = KEIYAKU_HOME || join(HOME ?? process.getBuiltinModule("node:os").homedir(), ".keiyaku");
  return join(home, "compiled", `${process.versions.modules}-${key.replace(/[^a-z]+/g, "-").slice(0, 40)}`);
}

/** A pack is a line of JSON that names the build and sizes the chunks, then each chunk's code. */
function readPack(key: string): Map<string, Buffer> {
  const pack = new Map<string, Buffer>();
  try {
    const bytes = readFileSync(packPath(key));
    let at = bytes.indexOf("\n") + 1;
    const [stamp, sizes]: [string, [string, number][]] = JSON.parse(bytes.toString("utf8", 0, at));
    for (const [name, size] of sizes) {
      pack.set(name, bytes.subarray(at, at + size));
      at += size;
    }
    if (stamp !== STAMP || at !== bytes.length) pack.clear();
  } catch {
    // Without a pack the chunks are compiled from source.
  }
  return pack;
}

function writePack(key: string, pack: Map<string, Buffer>): void {
  try {
    const path = packPath(key);
    const header = JSON.stringify([STAMP, [...pack].map(([name, code]) => [name, code.length])]);
    const draft = `${path}.${process.pid}`;
    mkdirSync(join(path, ".."), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([Buffer.from(`${header}\n`), ...pack.values()]));
    renameSync(draft, path);
  } catch {
    // A read-only home only costs time.
  }
}

/** Loads an entry of the bundle with the code compiled for `key`. `keep` saves whatever had to be compiled anew. */
export function loadEntry<Exports>(entry: string, key: string): { exports: Exports; keep(): void } {
  const pack = readPack(key);
  const scripts = new Map<string, Script>();
  const modules = new Map<string, { exports: unknown }>();
  let outdated = false;
  const load = (name: string): unknown => {
    if (!name.startsWith("./")) return process.getBuiltinModule(name) ?? require(name);
    const known = modules.get(name);
    if (known) return known.exports;
    const filename = `${__dirname}/${name.slice(2)}`;
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "utf8")}\n})`;
    const script = new vm.Script(source, { filename, cachedData: pack.get(name) });
    outdated ||= script.cachedDataRejected !== false;
    scripts.set(name, script);
    const module = { exports: {} };
    modules.set(name, module);
    script.runInThisContext()(module.exports, load, module, filename, __dirname);
    return module.exports;
  };
  const keep = (): void => {
    if (!outdated) return;
    for (const [name, script] of scripts) pack.set(name, script.createCachedData());
    writePack(key, pack);
  };
  return { exports: load(`./${entry}.cjs`) as Exports, keep };
}
