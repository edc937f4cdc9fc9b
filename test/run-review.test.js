import { expect, test } from "vitest";
import { fleet, HONEST, SATISFIED } from "./support/fleet.js";

test("a rejection goes back to the worker, and work that fails its check is never reviewed", async () => {
  const w = fleet({
    hand: `case $KEIYAKU_ATTEMPT in 1) echo wrong > a;; 2) echo new sloppy > a;; *) echo new > a;; esac`,
    eye: `case $brief in *+new?sloppy*) echo Tidy it; ${SATISFIED.replace("satisfied", "unsatisfied")};; *) ${SATISFIED};; esac`,
  });
  await w.add("Fix a", "a");
  const { json, out } = await w.keiyaku(["run", "--worker", "hand", "--reviewer", "eye", "--json"]);
  expect(json).toMatchObject({ landed: [{ attempts: 3 }], needsPerson: [] });
  expect(w.calls()).toEqual(["hand", "hand", "eye", "hand", "eye"]);
  expect(w.read("brief-3-hand", w.base)).toContain("Tidy it");
  expect(JSON.parse(out.trim().split("\n").at(-2))).toMatchObject({
    stage: "landed",
    title: "Fix a",
    totals: { landed: 1, waiting: 0, open: 0 },
  });
});

test("no verdict twice waits for a person, whose rejection the next run hands on", async () => {
  const w = fleet({ hand: "echo new $KEIYAKU_ATTEMPT > a", eye: "echo Looks fine to me" });
  await w.add("Fix a", "a");
  const run = async (...more) => (await w.keiyaku(["run", "--worker", "hand", "--json", ...more])).json;
  const [waiting] = (await run("--reviewer", "eye")).needsPerson;
  expect(waiting).toMatchObject({ cause: "review", reason: expect.stringContaining("no verdict") });
  await run("--reviewer", "eye");
  expect(w.calls()).toEqual(["hand", "eye", "eye"]);
  await w.keiyaku(["review", waiting.contract, "--unsatisfied", "--summary", "Wrong number"]);
  expect((await run()).needsPerson).toMatchObject([{ cause: "review" }]);
  expect(w.read("brief-2-hand", w.base)).toContain("Wrong number");
});

test("the planner's terms bind a bare debt, but its checks are no proof", async () => {
  const draft = JSON.stringify({ region: ["a"], rewrites: [], criteria: [], checks: ["grep new a"] });
  const w = fleet({ hand: HONEST, mind: `echo '${draft}'`, eye: SATISFIED });
  await w.ok(["debt", "add", "Fix a"]);
  const args = ["--worker", "hand", "--planner", "mind", "--json"];
  expect((await w.run(...args)).json.needsPerson).toMatchObject([{ cause: "review" }]);
  expect(w.read("brief-1-hand", w.base)).toMatch(/is refused\.\s+```\na\n/);
  expect((await w.run(...args, "--reviewer", "eye")).code).toBe(0);
  expect(w.calls()).toEqual(["mind", "hand", "eye"]);
});

test("a worker that insists on changing a test waits for a person, unless the reviewer may grant that", async () => {
  const w = fleet(
    { hand: "echo new > a; echo 'grep new a' > test/a.sh", eye: SATISFIED },
    { "test/a.sh": "grep other a\n" },
  );
  await w.ok(["debt", "add", "Fix a", "--check", "sh test/a.sh"]);
  const args = ["--worker", "hand", "--reviewer", "eye", "--json"];
  expect((await w.run(...args)).json.needsPerson).toMatchObject([{ cause: "rewrites" }]);
  w.write({ ".keiyaku/settings.json": { run: { reviewerGrantsRewrites: true } } });
  expect((await w.run(...args)).json.landed).toHaveLength(1);
  expect(w.calls().filter((name) => name === "hand")).toHaveLength(2);
});

test("on a red target, only fixes and debts with a red check are started until it is green", async () => {
  const w = fleet({ hand: HONEST }, { c: "new already\n", d: "old\n" });
  w.write({ ".keiyaku/settings.json": { checks: { suite: { run: "grep new b" } } } });
  await w.run(await w.add("Fix a", "a"), "--worker", "hand");
  await w.add("Fix c", "c", "--kind", "feature");
  await w.ok(["debt", "add", "Fix d", "--kind", "feature"]);
  const { needsPerson } = (await w.run("--worker", "hand", "--json")).json;
  expect(needsPerson.map(({ cause }) => cause)).toEqual(["red-target", "red-target", "red-target"]);
  expect(w.calls()).toEqual(["hand"]);
  await w.add("Fix b", "b", "--kind", "feature");
  const { json } = await w.run("--worker", "hand", "--json");
  expect(w.subjects().toSorted()).toEqual(["Fix a", "Fix b"]);
  expect(json.needsPerson.map(({ cause }) => cause)).toEqual(["review", "review"]);
});
