import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workerFor } from "../src/fleet/escalation.ts";
import { fleet, HONEST } from "./support/fleet.js";
import { unconfined } from "./support/workers.js";
import { until } from "./support/world.js";

test("two honest debts land in dependency order, and the one that was only called done stays open", async () => {
  const w = fleet({
    hand: `case $KEIYAKU_DEBT in *fix-a*) echo new > a;; *fix-b*) cp a b;; esac; echo done`,
  });
  const first = await w.add("Fix a", "a", "--priority", "3");
  await w.add("Fix b", "b", "--priority", "0", "--needs", first);
  const idle = await w.add("Fix c", "c");

  const { code, out } = await w.run("--worker", "hand", "--jobs", "3");
  expect(w.subjects()).toEqual(["Fix a", "Fix b"]);
  expect(w.read("b")).toBe("new\n");
  expect(await w.open()).toEqual([idle]);
  expect(out).toContain(idle);
  expect(out).toMatch(/3 attempts failed.*the worker said "done"/);
  expect(code).toBe(1);

  const again = await w.run("--worker", "hand", "--json");
  expect(again.out).not.toContain('"working"');
  expect(again.json.needsPerson).toMatchObject([{ id: idle, cause: "set-aside" }]);
  expect(again.code).toBe(1);
});

test("a worker retries in place with the failing output, then a stronger one starts clean", async () => {
  const w = fleet({ cheap: "echo wrong$KEIYAKU_ATTEMPT >> a", strong: "echo new >> a" });
  await w.add("Fix a", "a");
  const { code, json } = await w.run("--worker", "cheap", "strong", "--json");
  expect(w.briefs()).toEqual(["brief-1-cheap", "brief-2-cheap", "brief-3-strong"]);
  expect(w.read("brief-2-cheap", w.base)).toMatch(/a holds old\s+wrong1/);
  const kept = /refs\/keiyaku\/\S*\w/.exec(w.read("brief-3-strong", w.base))[0];
  expect(w.git(["show", `${kept}:a`])).toBe("old\nwrong1\nwrong2");
  expect(w.read("a")).toBe("old\nnew\n");
  expect(json).toMatchObject({ landed: [{ worker: "strong", attempts: 3 }], needsPerson: [] });
  expect(code).toBe(0);
});

test("a debt that strays is set aside with its work kept, and naming it tries again", async () => {
  const w = fleet({ stray: "echo new | tee a b", hand: HONEST });
  const id = await w.add("Fix a", "a");
  const dependent = await w.add("Fix c", "c", "--needs", id);
  const { needsPerson } = (await w.run(id, dependent, "--worker", "stray", "--attempts", "1", "--json")).json;
  expect(needsPerson.map(({ cause }) => cause)).toEqual(["set-aside", "blocked"]);
  expect(needsPerson[0].reason).toMatch(/Region.*\bb\b/);
  expect(w.git(["show", `${needsPerson[0].kept}:b`])).toBe("new");
  expect((await w.run(id, "--worker", "hand")).code).toBe(0);
  expect(w.subjects()).toEqual(["Fix a"]);
});

test("work that turned no check from red to green waits for a review", async () => {
  const w = fleet({ hand: "echo more >> a" }, { a: "new\n" });
  await w.add("Fix a", "a");
  const { code, json } = await w.run("--worker", "hand", "--json");
  expect(json.needsPerson).toMatchObject([{ cause: "review" }]);
  expect([code, w.subjects()]).toEqual([1, []]);
  await w.ok(["review", json.needsPerson[0].contract, "--satisfied", "--summary", "Fine"]);
  expect(w.subjects()).toEqual(["Fix a"]);
});

test("separate Regions are worked on at once, and overlapping ones in turn", async () => {
  const meet = "until [ -e $shared/a ] && [ -e $shared/b ]; do sleep 0.02; done";
  const w = fleet({
    hand: `case $KEIYAKU_DEBT in *again*) grep -q new a && echo again >> a;; *) ${HONEST}; touch $shared/$f; ${meet};; esac`,
  });
  w.write({ ".keiyaku/settings.json": { run: { workers: ["hand"], jobs: 3 } } });
  await w.add("Fix a", "a", "--priority", "0");
  await w.add("Fix b", "b", "--priority", "1");
  await w.ok(["debt", "add", "Again", "--region", "a", "--check", "grep again a", "--priority", "3"]);

  const preview = (await w.run("--dry-run", "--json")).json;
  expect(preview.rows.map(({ startsNow }) => startsNow)).toEqual([true, true, false]);
  expect(w.briefs()).toEqual([]);

  const { code, json } = await w.run("--json");
  expect(json.landed.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
  expect([code, w.read("a")]).toEqual([0, "new\nagain\n"]);
});

test("a red target holds deliveries at no cost until together they fix it", async () => {
  const w = fleet({ hand: HONEST });
  w.write({ ".keiyaku/settings.json": { checks: { suite: { run: "grep new a && grep new b" } } } });
  await w.add("Fix a", "a");
  await w.add("Fix b", "b");
  const { code, json } = await w.run("--worker", "hand", "--json");
  expect(json.landed.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect(code).toBe(0);
});

test("a delivery that a red target held in one run lands with the next run's fix", async () => {
  const w = fleet({ hand: HONEST });
  w.write({ ".keiyaku/settings.json": { checks: { suite: { run: "grep new a && grep new b" } } } });
  await w.add("Fix a", "a");
  expect((await w.run("--worker", "hand")).code).toBe(1);
  await w.add("Fix b", "b");
  expect((await w.run("--worker", "hand")).code).toBe(0);
  expect(w.subjects()).toEqual(["Fix a", "Fix b"]);
});

test("a target that stays red is named with the flag that gets past it", async () => {
  const w = fleet({ hand: HONEST });
  w.write({ ".keiyaku/settings.json": { checks: { suite: { run: "false" } } } });
  const [a, b] = [await w.add("Fix a", "a"), await w.add("Fix b", "b")];
  const held = await w.run(a, "--worker", "hand");
  expect(held.out).toContain("--without-check suite");
  expect([held.code, w.briefs()]).toEqual([1, ["brief-1-hand"]]);
  expect((await w.run(b, "--worker", "hand", "--without-check", "suite")).code).toBe(0);
  expect(w.subjects()).toEqual(["Fix b"]);
  expect((await w.run("--worker", "hand", "--without-check", "suite")).code).toBe(0);
  expect([w.subjects(), w.calls().length]).toEqual([["Fix b", "Fix a"], 2]);
});

test("a conflict goes back to the worker as a started merge, at no cost", async () => {
  const user = "(cd $shared/repo && echo mine > a && git commit -qm Mine a)";
  const w = fleet({
    hand: `if grep -q '^<<<<<<<' a; then printf 'mine\\nnew\\n' > a; else ${user}; echo new >> a; fi`,
  });
  unconfined(w);
  await w.add("Fix a", "a");
  expect((await w.run("--worker", "hand", "--attempts", "1")).code).toBe(0);
  expect(w.read("brief-1-hand", w.base)).toContain("A merge of main is started");
  expect(w.read("a")).toBe("mine\nnew\n");
});

test("debts with no Region run at once, and after a conflict one at a time", async () => {
  const meet = "until [ $(ls $shared/met-* | wc -l) = 3 ]; do sleep 0.02; done";
  const w = fleet({
    hand: `touch $shared/met-\${KEIYAKU_DEBT#debt/}; ${meet}; echo $KEIYAKU_DEBT >> a; sed -i '/^[<=>]/d' a`,
  });
  for (const word of ["one", "two", "six"]) await w.ok(["debt", "add", word, "--check", `grep ${word} a`]);
  const { json } = await w.run("--worker", "hand", "--jobs", "3", "--json");
  expect(json.landed.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
});

test("a crash costs an attempt, but a worker that cannot start stops the run and costs none", async () => {
  const w = fleet({ shaky: `[ $KEIYAKU_ATTEMPT = 1 ] && { echo out of luck >&2; exit 7; }; ${HONEST}` });
  w.write({ ".keiyaku/akumas/absent.md": "---\nprovider: command\ncommand: [no-such-agent]\n---\n" });
  await w.add("Fix a", "a");
  const stopped = await w.run("--worker", "absent");
  expect([stopped.code, stopped.out]).toEqual([1, expect.stringContaining("no-such-agent")]);
  expect((await w.run("--worker", "shaky")).code).toBe(0);
  expect(w.briefs()).toEqual(["brief-1-shaky", "brief-2-shaky"]);
  expect(w.read("brief-2-shaky", w.base)).toContain("out of luck");
});

test("a second run leaves a taken debt alone, and Ctrl-C ends the worker, and the next run has its work", async () => {
  const w = unconfined(fleet({ slow: "echo half > a; echo $$ > $shared/pid; exec sleep 100", hand: "echo new >> a" }));
  await w.add("Fix a", "a");
  const running = w.run("--worker", "slow");
  const pid = await until(() => existsSync(join(w.base, "pid")) && Number(w.read("pid", w.base)));
  expect((await w.run("--worker", "hand", "--json")).json).toMatchObject({ landed: [], needsPerson: [] });
  running.child.kill("SIGINT");
  const { code, out } = await running;
  expect(code).toBe(1);
  expect(() => process.kill(pid, 0)).toThrow();
  expect(out).toContain("The next run resumes 1 debt");
  expect((await w.run("--worker", "hand", "--json")).json.landed).toMatchObject([{ attempts: 1 }]);
  expect(w.read("a")).toBe("half\nnew\n");
});

test("debts that can never be worked on are reported, and the rest land", async () => {
  const w = fleet({ hand: HONEST });
  await w.add("Fix a", "a");
  w.write({
    ".keiyaku/debts/broken.md": "---\ntitle: [\n---\n",
    ".keiyaku/debts/misspelt.md": "# Misspelt\n\n## Verifcation\n\ntrue\n",
    ".keiyaku/debts/orphan.md": "---\nneeds: [debt/gone]\n---\n# Orphan\n",
  });
  const { code, json } = await w.run("--worker", "hand", "--json");
  const causes = Object.fromEntries(json.needsPerson.map(({ id, cause }) => [id, cause]));
  expect(causes).toEqual({ "debt/broken": "refused", "debt/misspelt": "refused", "debt/orphan": "blocked" });
  expect([code, w.subjects()]).toEqual([1, ["Fix a"]]);
});

test("bad input is refused before any worker starts", async () => {
  const w = fleet({ hand: HONEST });
  await w.add("Fix a", "a");
  for (const [args, cause] of [
    [[], "No worker"],
    [["--worker", "hand", "hnad"], "hnad"],
    [["nothing", "--worker", "hand"], "nothing"],
    [["--worker", "hand", "--jobs", "0"], "--jobs"],
    [["--worker", "hand", "--mode", "bogus"], "bogus"],
    [["--worker", "hand", "--without-check", "typo"], "typo"],
  ]) {
    const { code, out, err } = await w.run(...args);
    expect(out + err).toContain(cause);
    expect(code).toBeOneOf([1, 2]);
  }
  expect(w.briefs()).toEqual([]);
});

test("workers take their turns in order, and each gets one where attempts allow", () => {
  const schedule = (workers, attempts) =>
    Array.from({ length: attempts }, (_, at) => workerFor(workers, at + 1, attempts));
  expect(schedule(["cheap", "strong"], 3)).toEqual(["cheap", "cheap", "strong"]);
  const property = fc.property(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 30 }), (size, attempts) => {
    const workers = Array.from({ length: size }, (_, at) => `w${at}`);
    const turns = schedule(workers, attempts);
    expect(turns).toEqual(turns.toSorted());
    expect([...new Set(turns)]).toEqual(workers.slice(0, attempts));
  });
  fc.assert(property);
});

test.each([
  ["none", null, 0],
  ["*fix-a*", null, 0.25],
  ["*", 0.5, 0.5],
])("when %s report a cost, the run's is %s", async (reporting, costUsd, knownCostUsd) => {
  const report = `echo "$KEIYAKU_REPORT" '{"costUsd": 0.25}' >&2`;
  const w = fleet({ hand: `case $KEIYAKU_DEBT in ${reporting}) ${report};; esac; ${HONEST}` });
  await w.add("Fix a", "a");
  await w.add("Fix b", "b");
  expect((await w.run("--worker", "hand", "--json")).json.spent).toEqual({ tokens: 0, costUsd, knownCostUsd });
});
