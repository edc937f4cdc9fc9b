import { execFileSync, spawn } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
/** Worlds share their compiled code, as a user's commands do. Otherwise nearly every command would start cold. */
const COMPILED = fileURLToPath(new URL("../../node_modules/.cache/compiled", import.meta.url));

/** A scratch HOME and project for one test, driven through the built program. `files: null` leaves git out. */
export function world(files = { "README.md": "# Sample\n" }, onEnd = onTestFinished) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "keiyaku-test-")));
  onEnd(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const root = join(base, "repo");
  const home = join(base, "home");
  const bin = join(base, "bin");
  for (const folder of [root, join(home, ".keiyaku"), bin, COMPILED]) mkdirSync(folder, { recursive: true });
  symlinkSync(COMPILED, join(home, ".keiyaku/compiled"));
  // Only system folders and the test's own are on PATH, so no agent program of this machine's user is found.
  const env = { HOME: home, PATH: [bin, "/usr/bin", "/bin"].join(delimiter), GIT_CONFIG_NOSYSTEM: "1" };

  const write = (entries, folder = root) => {
    for (const [path, content] of Object.entries(entries)) {
      const file = resolve(folder, path);
      if (content === null) rmSync(file, { recursive: true });
      else {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(
          file,
          typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        );
        if (String(content).startsWith("#!")) chmodSync(file, 0o755);
      }
    }
  };
  const git = (args, cwd = root) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  const commit = (entries, cwd = root, message = "Change") => {
    write(entries, cwd);
    git(["add", "-A", "--", ...Object.keys(entries).map((path) => `:(literal)${path}`)], cwd);
    git(["commit", "-qm", message], cwd);
    return git(["rev-parse", "HEAD"], cwd);
  };

  /** Resolves to `{ code, out, err, json }`. The promise has the running `child`. */
  const command =
    (program) =>
    (args, options = {}) => {
      const child = spawn(process.execPath, [join(DIST, `${program}.cjs`), ...args], {
        cwd: options.cwd ?? root,
        env: { ...env, ...options.env },
      });
      const text = { out: "", err: "" };
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text.out += chunk));
      child.stderr.setEncoding("utf8").on("data", (chunk) => (text.err += chunk));
      child.stdin.on("error", () => {}).end(options.input);
      const done = new Promise((settle) =>
        child.on("close", (code, signal) =>
          settle({
            code: code ?? signal,
            ...text,
            get json() {
              return JSON.parse(text.out.trimEnd().split("\n").at(-1));
            },
          }),
        ),
      );
      return Object.assign(done, { child });
    };
  const keiyaku = command("keiyaku");

  /** The JSON result of a `keiyaku` command that must succeed. */
  const ok = async (args, options) => {
    const result = await keiyaku([...args, "--json"], options);
    if (result.code !== 0)
      throw new Error(`keiyaku ${args.join(" ")}: exit ${result.code}\n${result.err}${result.out}`);
    return result.json;
  };

  const launcher = (script = "") => `#!/bin/sh\nexec "${process.execPath}" ${script} "$@"\n`;
  const npm = join(dirname(process.execPath), "npm");
  write(
    { node: launcher(), keiyaku: launcher(`"${DIST}/keiyaku.cjs"`), kkachi: launcher(`"${DIST}/kkachi.cjs"`) },
    bin,
  );
  if (existsSync(npm)) write({ npm: launcher(`"${npm}" --no-update-notifier`) }, bin);
  write({ ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n" }, home);
  if (files) {
    git(["init", "-q"]);
    commit(files, root, "Start");
  }
  const read = (path, folder = root) => readFileSync(resolve(folder, path), "utf8");
  return { base, root, home, bin, env, write, read, git, commit, keiyaku, kkachi: command("kkachi"), ok };
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; ; await new Promise((settle) => setTimeout(settle, 20))) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Never became true: ${probe}`);
  }
}
