import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { alive, defineWorker, pidsIn, unconfined } from "../support/workers.js";
import { until, world } from "../support/world.js";

/** Runs until a file named by its prompt appears in HOME. */
const GATED = 'read gate; until [ -e "$HOME/$gate" ]; do sleep 0.05; done; echo "passed $gate"';

/** Ignores SIGTERM, and has a child that left both its session and its parent. */
const STUBBORN = `trap '' TERM; echo half > "$HOME/edit"
stray=$(node -e 'const c = child_process.spawn("sleep", ["60"], { detached: true, stdio: "ignore" }); c.unref(); process.stdout.write(String(c.pid))')
sleep 60 & echo "$$ $! $stray" > "$HOME/pids"; wait`;

test("call prints the answer alone, and says that a call without a contract is read-only", async () => {
  const w = world();
  defineWorker(w, "echo", "cat; printf '\\033[2Jdone\\n'; echo noise >&2", "Be brief.\n");
  const { code, out, err } = await w.keiyaku(["call", "echo", "-"], { input: "héllo $(id)\n" });
  expect([code, out]).toEqual([0, "Be brief.\n\nhéllo $(id)\ndone\n"]);
  expect(err).toMatch(/^aku\/echo\/[0-9a-f]{8} started in .*repo, with no contract.*read-only/);
});

test("a failed call keeps its answer, names the cause and has a transcript, also outside git", async () => {
  const w = world(null);
  defineWorker(w, "bad", "echo partial; echo 'no luck' >&2; exit 7");
  const { code, json } = await w.keiyaku(["call", "bad", "try", "--json"]);
  expect(code).toBe(1);
  expect(json).toMatchObject({ state: "failed", answer: "partial", contract: null, readonly: true });
  expect(json.fault).toEqual({ kind: "crash", message: "exit 7\nno luck" });
  const events = w.read(json.transcript).trimEnd().split("\n").map(JSON.parse);
  expect(events.map(({ type }) => type).sort()).toEqual(["ended", "prompt", "stderr", "text"]);
  expect((await w.keiyaku(["wait", json.id])).out).toMatch(/✗ aku\/bad\/.* failed.*\n {2}partial\n {2}crash: exit 7/);
});

test("a program that does not exist fails the call by name", async () => {
  const w = world();
  w.write({ ".keiyaku/akumas/ghost.md": "---\nprovider: command\ncommand: [no-such-program]\n---\n" });
  const { json } = await w.keiyaku(["call", "ghost", "go", "--json"]);
  expect(json.fault).toEqual({ kind: "unstartable", message: "no-such-program was not found" });
});

test("a worker may ignore a large prompt, and a long answer keeps its end", async () => {
  const w = world();
  defineWorker(w, "loud", "yes é | head -n 1500000; echo last");
  const { answer, state } = await w.ok(["call", "loud", "-"], { input: "x".repeat(2_000_000) });
  expect(state).toBe("done");
  expect(answer.length).toBeLessThan(1_000_100);
  expect([answer.split("\n")[0], answer.slice(-6)]).toEqual(["… the start is in the call's transcript", "é\nlast"]);
  expect(answer.includes("\ufffd")).toBe(false);
});

test("a worker cannot call workers, and what it leaves running is swept", async () => {
  const w = unconfined(world());
  defineWorker(w, "nested", 'sleep 60 & echo $! > "$HOME/pids"; keiyaku call nested again 2>&1; true');
  expect((await w.ok(["call", "nested", "go"])).answer).toContain("A worker or a check cannot call.");
  expect((await pidsIn(w, "pids")).filter(alive)).toEqual([]);
});

test("wait takes aliases, --any and --timeout", async () => {
  const w = world();
  defineWorker(w, "slow", GATED);
  const a = await w.ok(["call", "slow", "a", "--detach", "--alias", "@a"]);
  const b = await w.ok(["call", "slow", "b", "--wait", "10ms"]);
  expect([a.state, b.state]).toEqual(["running", "running"]);
  expect((await w.keiyaku(["call", "slow", "c", "--alias", "a", "--json"])).json.error.code).toBe("alias-taken");
  const late = await w.keiyaku(["wait", "--timeout", "50ms", "--json"]);
  expect([late.code, late.json.timedOut, late.json.total]).toEqual([1, true, 2]);

  const first = w.ok(["wait", "@a", b.id.slice(-8), "--any"]);
  w.write({ b: "" }, w.home);
  expect((await first).rows.map(({ state }) => state)).toEqual(["running", "done"]);
  w.write({ a: "" }, w.home);
  expect(await w.keiyaku(["wait", "@a"])).toMatchObject({ code: 0, out: "passed a\n" });
  expect((await w.keiyaku(["kill", "@a"])).out).toContain("it had ended already");
  expect((await w.ok(["call", "slow", "b", "--alias", "@a"])).alias).toBe("@a");
});

test("a worker outlives Ctrl-C, and is reached without its socket", async () => {
  const w = unconfined(world());
  defineWorker(w, "slow", `echo $$ > "$HOME/pids"; ${GATED}`);
  const calling = w.keiyaku(["call", "slow", "never", "--alias", "@a"], { env: { TMPDIR: "/dev/null" } });
  const pids = await pidsIn(w, "pids");
  calling.child.kill("SIGINT");
  expect(await calling).toMatchObject({ code: 1, err: expect.stringContaining("The work goes on.") });
  expect(pids.filter(alive)).toEqual(pids);
  expect((await w.ok(["kill", "--all"])).rows).toMatchObject([{ alias: "@a", state: "killed" }]);
  expect(pids.filter(alive)).toEqual([]);
});

test("kill ends every descendant, keeps the edits and wakes the caller", async () => {
  const w = unconfined(world());
  defineWorker(w, "stubborn", STUBBORN);
  const calling = w.keiyaku(["call", "stubborn", "go", "--alias", "@s"]);
  const pids = await pidsIn(w, "pids");
  expect(pids.filter(alive)).toHaveLength(3);
  expect((await w.ok(["kill", "@s"])).rows).toMatchObject([{ state: "killed", fault: null }]);
  expect(pids.filter(alive)).toEqual([]);
  expect(existsSync(join(w.home, "edit"))).toBe(true);
  expect(await calling).toMatchObject({ code: 1, out: expect.stringContaining("killed") });
});

test("when a supervisor dies, its waiters sweep the orphans and record one ending", async () => {
  const w = unconfined(world());
  defineWorker(w, "stubborn", STUBBORN);
  const { id, pid } = await w.ok(["call", "stubborn", "go", "--detach"]);
  const waiters = [1, 2].map(() => w.keiyaku(["wait", id, "--json"]));
  const pids = await pidsIn(w, "pids");
  process.kill(pid, "SIGKILL");
  const [one, two] = await Promise.all(waiters);
  expect(one.json.rows).toMatchObject([{ state: "failed", fault: { kind: "crash", message: "The supervisor died." } }]);
  expect(two.json).toEqual(one.json);
  expect(pids.filter(alive)).toEqual([]);
});

test("a worker ends when its repository is deleted", async () => {
  const w = unconfined(world());
  defineWorker(w, "slow", 'echo $$ > "$HOME/pids"; sleep 60');
  const { pid } = await w.ok(["call", "slow", "go", "--detach"]);
  const pids = [pid, ...(await pidsIn(w, "pids"))];
  w.write({ [w.root]: null });
  expect(await until(() => !pids.some(alive))).toBe(true);
});

test.for([
  [["call", "echo"], 2, "Give a prompt"],
  [["call", "echo", "x", "--detach", "--wait", "1s"], 2, "not both"],
  [["call", "echo", "x", "--alias", "a b"], 2, "--alias must be"],
  [["call", "ecko", "x"], 1, "Did you mean echo?"],
  [["call", "echo", "finish kei/missing-0000."], 1, 'No contract matches "kei/missing-0000"'],
  [["wait", "@nobody"], 1, 'No call matches "@nobody"'],
  [["kill"], 2, "Name a call"],
])("%j is refused", async ([args, code, message]) => {
  const w = world(null);
  defineWorker(w, "echo", "cat");
  expect(await w.keiyaku(args)).toMatchObject({ code, err: expect.stringContaining(message) });
});
