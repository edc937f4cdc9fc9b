import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const DIST = fileURLToPath(new URL("../dist", import.meta.url));
const FILES = 200;

/** A scratch HOME and repository for one scenario, with ways to time and count what it runs there. */
export function makeStage() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "keiyaku-bench-")));
  const root = join(base, "repo");
  const log = join(base, "git.log");
  // Nothing else is passed on: variables such as NODE_OPTIONS slow the baseline too, which flatters the ratio.
  const env = { HOME: join(base, "home"), PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

  const run = (program, args, options = {}) => {
    const started = performance.now();
    const result = spawnSync(program, args, { cwd: root, env, encoding: "utf8", maxBuffer: 2 ** 28, ...options });
    const ms = performance.now() - started;
    if (result.status === (options.status ?? 0)) return { out: result.stdout, ms };
    throw new Error(`${program} ${args.join(" ")} failed: ${result.error?.message ?? result.stderr + result.stdout}`);
  };
  const write = (path, text, mode) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  };
  const git = (args, cwd = root) => run("git", args, { cwd }).out.trimEnd();
  const commit = (files, cwd = root) => {
    for (const [path, text] of Object.entries(files)) write(join(cwd, path), text);
    git(["add", "-A"], cwd);
    git(["commit", "-qm", "Change"], cwd);
  };

  /** Adds up the time and output of the `keiyaku` commands that `sample` runs, and of nothing else. */
  const measure = (sample, node = process.execPath, more = {}) => {
    const total = { ms: 0, bytes: 0 };
    sample((args, { program = "keiyaku", ...options } = {}) => {
      const { out, ms } = run(node, [join(DIST, `${program}.cjs`), ...args], { env: { ...env, ...more }, ...options });
      total.ms += ms;
      total.bytes += Buffer.byteLength(out);
      return args.includes("--json") ? JSON.parse(out) : out;
    });
    return total;
  };
  /** A pass of its own, because the wrapper that counts git processes costs time. */
  const count = (sample) => {
    write(log, "");
    const { bytes } = measure(sample, process.execPath, { PATH: join(base, "bin") + delimiter + env.PATH });
    return { bytes, git: readFileSync(log).length };
  };
  /** The most megabytes that any of the commands held. Also a pass of its own. */
  const peak = (sample, node) => {
    const [probe, sizes] = [join(base, "peak.cjs"), join(base, "peak.log")];
    const record = `require("fs").appendFileSync(${JSON.stringify(sizes)}, process.resourceUsage().maxRSS + " ")`;
    write(probe, `process.on("exit", () => ${record});`);
    write(sizes, "");
    measure(sample, node, { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` });
    return Math.round((Math.max(...readFileSync(sizes, "utf8").split(" ")) * 1024) / 1e6);
  };

  mkdirSync(root);
  write(join(env.HOME, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n");
  const realGit = run("sh", ["-c", "command -v git"]).out.trim();
  write(join(base, "bin/git"), `#!/bin/sh\necho >> "${log}"\nexec "${realGit}" "$@"\n`, 0o755);
  git(["init", "-qb", "main"]);
  commit(Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`src/part${n % 10}/file${n}.js`, `// ${n}\n`])));

  const baseline = (node) => run(node, ["-e", "0"]).ms;
  const remove = () => rmSync(base, { recursive: true, force: true });
  return { root, env, write, run, git, commit, measure, count, peak, baseline, remove };
}
