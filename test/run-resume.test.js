import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fleet, HONEST, SATISFIED } from "./support/fleet.js";
import { until } from "./support/world.js";

const WAIT = "until [ -e $shared/go ]; do sleep 0.05; done";
const go = (w) => w.write({ [join(w.base, "go")]: "" });

async function crash(w, args, calls) {
  const running = w.keiyaku(args);
  await until(() => w.calls().length === calls);
  running.child.kill("SIGKILL");
  await running;
}

test("a run that is killed while a worker works, then while it is reviewed, pays for each once", async () => {
  const w = fleet({ hand: `${WAIT}; ${HONEST}`, eye: `until [ -e $shared/see ]; do sleep 0.05; done; ${SATISFIED}` });
  await w.add("Fix a", "a");
  const args = ["run", "--worker", "hand", "--reviewer", "eye", "--json"];
  await crash(w, args, 1);
  go(w);
  await crash(w, args, 2);
  w.write({ [join(w.base, "see")]: "" });
  expect((await w.keiyaku(args)).json.landed).toMatchObject([{ attempts: 1 }]);
  expect([w.calls(), w.subjects()]).toEqual([["hand", "eye"], ["Fix a"]]);
});

test("a crash does not get past the attempt cap, and a person's contract is left alone", async () => {
  const w = fleet({ hand: `[ $KEIYAKU_ATTEMPT = 1 ] || { ${WAIT}; }; echo wrong >> a` });
  await w.add("Fix a", "a");
  await w.ok(["bind", "--debt", await w.add("Fix b", "b")]);
  const args = ["run", "--worker", "hand", "--attempts", "2", "--json"];
  await crash(w, args, 2);
  go(w);
  const { needsPerson } = (await w.keiyaku(args)).json;
  expect(needsPerson.map(({ cause }) => cause)).toEqual(["set-aside", "held"]);
  expect(w.git(["show", `${needsPerson[0].kept}:a`])).toBe("old\nwrong\nwrong");
  expect(w.calls()).toHaveLength(2);
});

test("a run whose only worker is busy takes a new debt, and resumes one whose question is answered", async () => {
  const w = fleet({
    hand: `case "$KEIYAKU_DEBT $brief" in
      debt/fix-a*"Which word?"*"Say new"*) echo new >> a;;
      debt/fix-a*) echo half > a; echo "QUESTION: Which word?";;
      debt/fix-b*) ${WAIT}; ${HONEST};;
      *) ${HONEST};; esac`,
  });
  const asking = await w.add("Fix a", "a");
  await w.add("Fix b", "b");
  const running = w.run("--worker", "hand", "--jobs", "2", "--attempts", "1", "--json");
  await until(() => w.calls().length === 2);
  await w.add("Fix c", "c");
  await until(() => w.subjects().includes("Fix c"));
  await w.ok(["debt", "answer", asking, "Say new"]);
  await until(() => w.subjects().includes("Fix a"));
  go(w);
  expect((await running).code).toBe(0);
  expect(w.read("a")).toBe("half\nnew\n");
});

test("questions and giving up wait for an answer over runs, at no cost", async () => {
  const w = fleet({
    hand: `case "$KEIYAKU_DEBT $brief" in *"Go ahead"*) ${HONEST};;
      debt/fix-a*) echo "QUESTION: May I?";; *) echo half > b; echo "GIVE UP: Too hard";; esac`,
  });
  const ids = [await w.add("Fix a", "a"), await w.add("Fix b", "b")];
  expect((await w.keiyaku(["debt", "answer", ids[0], "Early"])).err).toContain("no open question");
  const run = async () => (await w.run("--worker", "hand", "--attempts", "1", "--json")).json;
  for (const { needsPerson } of [await run(), await run()]) {
    const rows = Object.fromEntries(needsPerson.map((row) => [row.cause, row]));
    expect(rows.question.reason).toContain("May I?");
    expect(w.git(["show", `${rows["gave-up"].kept}:b`])).toBe("half");
  }
  expect(w.calls()).toHaveLength(2);
  expect((await w.keiyaku(["debt", "answer", ids[0], " "])).code).toBe(2);
  for (const id of ids) await w.ok(["debt", "answer", id, "Go ahead"]);
  expect((await run()).landed).toMatchObject([{ attempts: 1 }, { attempts: 1 }]);
});

test("when its time is up a run stops, and the next finishes the work", async () => {
  const w = fleet({ hand: `[ -e $shared/go ] || { echo half > a; exec sleep 100; }; echo new >> a` });
  const id = await w.add("Fix a", "a");
  const { code, json } = await w.run("--worker", "hand", "--for", "3s", "--json");
  expect([code, json]).toMatchObject([1, { stopped: { code: "exhausted" }, unfinished: [id] }]);
  go(w);
  expect((await w.run("--worker", "hand", "--json")).json.landed).toMatchObject([{ attempts: 1 }]);
  expect(existsSync(join(w.base, "brief-2-hand"))).toBe(false);
});
