// Runs at the end of every turn of every conversation, so it loads nothing unless a loop may be active.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { dirname, resolve } = process.getBuiltinModule("node:path");

function mayLoop(folder: string): boolean {
  const path = resolve(folder, ".kkachi/state.json");
  if (existsSync(path)) return /"ended":\s*null/.test(readFileSync(path, "utf8"));
  return folder !== dirname(folder) && mayLoop(dirname(folder));
}

/** A host's pipe may not block, and only the slower stream can wait on one that does not. */
async function readInput(): Promise<string> {
  const { readSync } = process.getBuiltinModule("node:fs");
  const chunks: Buffer[] = [];
  try {
    const buffer = Buffer.allocUnsafe(65_536);
    for (let size = readSync(0, buffer); size > 0; size = readSync(0, buffer)) {
      chunks.push(Buffer.from(buffer.subarray(0, size)));
    }
  } catch {
    for await (const chunk of process.stdin) chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

async function answer(host: string): Promise<object | undefined> {
  const input = JSON.parse(await readInput());
  const cwd = resolve(input.cwd || ".");
  if (process.env.KEIYAKU_WORKER || !mayLoop(cwd)) return undefined;
  const { loadEntry } = await import("../loader.ts");
  const { exports, keep } = loadEntry<typeof import("../entries/turn.ts")>("turn", "hook");
  const output = await exports.main(host, input, cwd);
  keep();
  return output;
}

const host = process.argv[2] ?? "";
void answer(host)
  .catch((error) => void process.stderr.write(`Keiyaku's hook did nothing: ${error}\n`))
  .then((output = host === "opencode" || host === "pi" ? { go: false, because: "no-loop" } : {}) => {
    const text = Buffer.from(`${JSON.stringify(output)}\n`);
    let written = 0;
    try {
      written = process.getBuiltinModule("node:fs").writeSync(1, text);
    } catch {
      // The stream below waits for a full pipe.
    }
    if (written < text.length) process.stdout.on("error", () => {}).write(text.subarray(written));
  });

export {};
