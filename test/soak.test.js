import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { calls } from "../src/core/call.ts";
import { debtRecords } from "../src/core/debt-record.ts";
import { journal } from "../src/store/journal.ts";
import { locate } from "../src/store/project.ts";
import { alive, openHome } from "./support/workers.js";
import { until, world } from "./support/world.js";

const DEBTS = Number(process.env.SOAK_DEBTS ?? 200);
const SEED = Number(process.env.SOAK_SEED ?? 1);
const KILLS = 10;
const JOBS = 6;
const IDLE_SCRATCHES = 10;
const VICES = ["lie", "stray", "break", "hang", "crash", "conflict", "conflict", "limited", "hopeless"];

const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns, unbiased: true });
const lines = (text) => text.split("\n").filter(Boolean);
const repeated = (list) => list.filter((one, at) => list.indexOf(one) !== at);

function proc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** The processes that were started, however indirectly, in this world. */
function processesOf(w) {
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && proc(pid, "environ").includes(`HOME=${w.home}`) && alive(Number(pid)))
    .map((pid) => ({ pid: Number(pid), command: proc(pid, "cmdline") }));
}

async function backlog() {
  const w = openHome(world({ "items/first": "\n", notes: "Notes\n" }));
  onTestFinished(() => {
    for (const { pid } of processesOf(w)) if (alive(pid)) process.kill(pid, "SIGKILL");
  });
  const worker = "---\nprovider: command\ncommand: [hand]\nstall: 3s\nprice: { input: 1, output: 1 }\n---\n";
  w.write({
    [join(w.bin, "hand")]: readFileSync(new URL("support/soak-worker.sh", import.meta.url), "utf8"),
    ".keiyaku/akumas/cheap.md": worker,
    ".keiyaku/akumas/strong.md": worker,
    ".keiyaku/settings.json": { checks: { whole: { run: "! ls items/*.broken && ! grep '^<<<<<<<' notes" } } },
  });
  const model = async (...more) => {
    const { id } = await w.ok(["debt", "add", "VICE ITEM", "--check", "grep -x done items/ITEM", ...more]);
    const path = `.keiyaku/debts/${id.slice("debt/".length)}.md`;
    const text = w.read(path);
    w.write({ [path]: null });
    return text;
  };
  // Debts with no Region run side by side, so they can conflict.
  const [bounded, loose] = [await model("--region", "items/ITEM", "items/ITEM.broken"), await model()];
  const debts = draw(fc.nat(VICES.length * 7), DEBTS).map((roll, at) => {
    const vice = VICES[at] ?? VICES[roll] ?? "honest";
    const item = String(1000 + at);
    const text = (vice === "conflict" ? loose : bounded).replace(/VICE/gi, vice).replace(/ITEM\b/gi, item);
    w.write({ [`.keiyaku/debts/${vice}-${item}.md`]: text });
    return { id: `debt/${vice}-${item}`, title: `${vice} ${item}`, vice };
  });
  return { w, debts };
}

test.runIf(process.platform === "linux")(
  "a backlog survives bad workers and a run that keeps dying",
  async () => {
    const { w, debts } = await backlog();
    const start = () =>
      w.keiyaku(
        `run --worker cheap strong --jobs ${JOBS} --attempts 4 --gates verified --budget 100 --json`.split(" "),
      );

    // Every third kill comes as the target moves. They leave one long run, whose memory is watched.
    const moments = fc.tuple(fc.integer({ min: 1, max: Math.ceil(DEBTS / 10) }), fc.nat(150));
    for (const [at, [events, delayMs]] of draw(moments, KILLS).entries()) {
      const target = () => w.read(".git/refs/heads/main");
      const before = target();
      const run = start();
      let printed = "";
      run.child.stdout.on("data", (text) => (printed += text));
      const due = () => (at % 3 === 2 ? target() !== before : lines(printed).length >= events);
      await until(() => due() || run.child.exitCode !== null, 120_000);
      await sleep(delayMs);
      run.child.kill("SIGKILL");
      const { code, err, out } = await run;
      expect(code, err + out.slice(-2000)).toBe("SIGKILL");
    }
    const run = start();
    const rss = [];
    const watch = setInterval(
      () => rss.push(Number(/VmRSS:\s*(\d+)/.exec(proc(run.child.pid, "status"))?.[1] ?? 0)),
      100,
    );
    const { code, json } = await run.finally(() => clearInterval(watch));

    const [hopeless, sound] = [true, false].map((is) => debts.filter(({ vice }) => (vice === "hopeless") === is));
    const ids = (rows) => rows.map(({ id }) => id).sort();
    expect(json.stopped).toBe(null);
    expect(json.needsPerson.filter(({ id }) => !id.includes("hopeless"))).toEqual([]);
    expect(ids(json.needsPerson)).toEqual(ids(hopeless));
    expect(code).toBe(1);
    expect.soft(ids((await w.ok(["debt", "ls", "--limit", "500"])).rows)).toEqual(ids(hopeless));
    const subjects = lines(w.git(["log", "--format=%s", "main"])).slice(0, -1);
    expect.soft(subjects.sort(), "each debt lands once").toEqual(sound.map(({ title }) => title).sort());
    expect.soft(w.git(["status", "--porcelain", "--untracked-files=no"])).toBe("");

    for (const commit of lines(w.git(["reflog", "--format=%H", "main"])).slice(0, -1)) {
      const files = lines(w.git(["ls-tree", "-r", "--name-only", commit]));
      const done = lines(w.git(["grep", "-l", "^done$", commit])).map((line) => line.slice(commit.length + 1));
      const rest = files.filter((file) => !done.includes(file));
      expect.soft(rest, `${commit} is green`).toEqual(["items/first", "notes"]);
      expect.soft(w.git(["show", `${commit}:notes`])).toMatch(/^Notes(\n\d+)*$/);
    }

    const reachable = w.git(["log", "--all", "-p", "-m", "-U0", "--first-parent", "--format=", "--", "items"]);
    const lost = lines(w.read("stamps", w.home)).filter((stamp) => !reachable.includes(stamp));
    expect.soft(lost, "every attempt's work is reachable").toEqual([]);

    const project = locate({ cwd: w.root, env: w.env, signal: new AbortController().signal, progress() {} });
    const made = journal(project).list(calls);
    const answered = made.filter(({ state }) => state === "done").map(({ key }) => key);
    expect.soft(repeated([...answered, ...lines(w.read("finished", w.home))]), "nothing is paid twice").toEqual([]);
    const faults = new Set(made.map(({ state, fault }) => fault?.kind ?? state));
    expect.soft([...faults].sort()).toEqual(["crash", "done", "rate-limit", "stall"]);
    const setbacks = debts.flatMap(({ id }) => journal(project).facts(debtRecords, id).rows);
    expect.soft(setbacks.map(({ cause }) => cause)).toContain("conflict");

    await until(() => processesOf(w).length === 0, 5000).catch(() => {});
    expect.soft(processesOf(w)).toEqual([]);
    const left = (kind) => (existsSync(join(project.work, kind)) ? readdirSync(join(project.work, kind)) : []);
    expect.soft(lines(w.git(["worktree", "list"]))).toHaveLength(1);
    expect.soft(left("worktrees")).toEqual([]);
    const scratches = left("scratches").filter((name) => !name.endsWith("lock"));
    expect.soft(scratches.length, scratches.join()).toBeLessThanOrEqual(IDLE_SCRATCHES);
    expect.soft(left("scenes").length, left("scenes").join()).toBeLessThanOrEqual(hopeless.length + 1);

    const quarter = (at) => Math.max(...rss.slice((at * rss.length) / 4, ((at + 1) * rss.length) / 4)) / 1024;
    const peaks = [0, 1, 2, 3].map((at) => Math.round(quarter(at)));
    console.log(`${made.length} calls. The last run landed ${json.landed.length}; peak RSS by quarter: ${peaks} MiB.`);
    expect(peaks[3] - peaks[1]).toBeLessThan(40);
  },
  600_000,
);
