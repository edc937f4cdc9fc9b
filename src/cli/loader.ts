// Node's own loader and compile cache cost about a third of a short command: they resolve every chunk on its own, and
// keep no code for the functions that a command goes on to call. This keeps one compiled script for each verb.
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

/** The chunks that a verb uses, as one script that gives a list of functions. `code` is empty until that has run. */
interface Pack {
  names: string[];
  source: string;
  code: Buffer;
}

type Chunk = (exports: unknown, require: unknown, module: unknown, filename: string, dirname: string) => void;

/** A pack's file is a line of JSON that names the build and the chunks, then the source, then the code. */
function readPack(key: string): Pack {
  try {
    const bytes = readFileSync(packPath(key));
    const start = bytes.indexOf("\n") + 1;
    const [stamp, names, sourceBytes, codeBytes] = JSON.parse(bytes.toString("utf8", 0, start));
    const end = start + sourceBytes;
    if (stamp === STAMP && end + codeBytes === bytes.length) {
      return { names, source: bytes.toString("utf8", start, end), code: bytes.subarray(end) };
    }
  } catch {
    // Without a pack the chunks are compiled one by one.
  }
  return packOf([]);
}

function writePack(key: string, make: () => Pack): void {
  try {
    const { names, source, code } = make();
    const path = packPath(key);
    const header = JSON.stringify([STAMP, names, Buffer.byteLength(source), code.length]);
    const draft = `${path}.${process.pid}`;
    mkdirSync(join(path, ".."), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([Buffer.from(`${header}\n${source}`), code]));
    renameSync(draft, path);
  } catch {
    // A read-only home, or an upgrade that took the chunks away, only costs time.
  }
}

const pathOf = (name: string): string => `${__dirname}/${name.slice(2)}`;

const sourceOf = (name: string): string =>
  `(function (exports, require, module, __filename, __dirname) {${readFileSync(pathOf(name), "utf8")}\n})`;

function packOf(names: string[]): Pack {
  return { names, source: `[${names.map(sourceOf)}]`, code: Buffer.alloc(0) };
}

/** Loads an entry of the bundle with the code compiled for `key`. `keep` saves whatever had to be compiled anew. */
export function loadEntry<Exports>(entry: string, key: string): { exports: Exports; keep(): void } {
  const pack = readPack(key);
  const script = new vm.Script(pack.source, {
    filename: `${__dirname}/${entry}`,
    cachedData: pack.code.length ? pack.code : undefined,
  });
  const chunks: Chunk[] = script.runInThisContext();
  const modules = new Map<string, { exports: unknown }>();
  const load = (name: string): unknown => {
    if (!name.startsWith("./")) return process.getBuiltinModule(name) ?? require(name);
    const known = modules.get(name);
    if (known) return known.exports;
    const filename = pathOf(name);
    const chunk: Chunk = chunks[pack.names.indexOf(name)] ?? vm.runInThisContext(sourceOf(name), filename);
    const module = { exports: {} };
    modules.set(name, module);
    chunk(module.exports, load, module, filename, __dirname);
    return module.exports;
  };
  const keep = (): void => {
    const names = [...new Set([...pack.names, ...modules.keys()])];
    if (names.length > pack.names.length) writePack(key, () => packOf(names));
    else if (script.cachedDataRejected !== false) writePack(key, () => ({ ...pack, code: script.createCachedData() }));
  };
  return { exports: load(`./${entry}.cjs`) as Exports, keep };
}
