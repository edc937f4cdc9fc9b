import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { delivered, statuses, terms } from "./support/deal.js";
import { until, world } from "./support/world.js";

/** A world whose checks, when wrapped in `counted`, log the tree that they ran on. */
function yard({ project, files } = {}) {
  const w = world({ "README.md": "# Sample\n", ...files });
  const counted = (script) => `git rev-parse 'HEAD^{tree}' >> ${w.base}/runs\n${script}`;
  const checks = project ? { suite: { run: counted(project) } } : {};
  w.write({ ".keiyaku/settings.json": { sandbox: { mode: "off" }, checks } });
  const add = (name, check, { files = { [name]: `${name}\n` }, flags = [] } = {}) =>
    delivered(w, `Add ${name}`, {
      checks: check ? [counted(check)] : [],
      files,
      flags: ["--gates", "verified", ...flags],
    });
  const train = async () => {
    w.write({ runs: "" }, w.base);
    const { code, json } = await w.keiyaku(["verify", "--all", "--json"]);
    const trees = w.read("runs", w.base).split("\n").slice(0, -1);
    const left = json.rows.filter(({ state }) => state !== "landed");
    return { code, trees, left, names: left.map(({ title }) => title.slice(4)), rows: json.rows, runs: json.runs };
  };
  /** A script that stands still until `during` has done its work. */
  const pause = `touch ${w.base}/started; until test -e ${w.base}/go; do sleep 0.02; done`;
  const during = async (work) => {
    const running = train();
    await until(() => existsSync(join(w.base, "started")));
    try {
      await work();
    } finally {
      w.write({ go: "" }, w.base);
      await running;
    }
    return running;
  };
  return { ...w, counted, add, train, pause, during, tree: () => w.git(["rev-parse", "main^{tree}"]) };
}

test("32 deliveries land with one run, and 31 in at most ten when one is bad", { timeout: 240_000 }, async () => {
  const w = yard({ project: 'test ! -e "src/$(cat "$HOME/bad").js"' });
  for (let n = 0; n < 32; n++) await w.add(`${n}`, undefined, { files: { [`src/${n}.js`]: `// ${n}\n` } });
  const folders = [w.root, w.home];
  for (const folder of folders) cpSync(folder, `${folder}.saved`, { recursive: true });
  for (const bad of ["none", "0", "13", "31"]) {
    for (const folder of folders) {
      rmSync(folder, { recursive: true });
      cpSync(`${folder}.saved`, folder, { recursive: true });
    }
    w.write({ bad }, w.home);
    const { code, trees, left, names, runs } = await w.train();
    expect([code, names]).toEqual(bad === "none" ? [0, []] : [1, [bad]]);
    expect(trees.length).toBeLessThanOrEqual(bad === "none" ? 1 : 10);
    expect([runs, trees.includes(w.tree())]).toEqual([trees.length, true]);
    expect(w.git(["rev-list", "--count", "main"])).toBe(`${33 - left.length}`);
    for (const { id } of left) expect(statuses(await w.ok(["status", id]))).toEqual(["unsatisfied"]);
  }
});

const APART = "test ! -e a -o ! -e b";

test.each([
  ["both declare", APART, APART],
  ["the first declares", APART, "true"],
  ["the second declares", "true", APART],
])("two changes that fail together never both land when %s the check", async (_, first, second) => {
  const w = yard();
  await w.add("a", first);
  const { id } = await w.add("b", second);
  expect((await w.train()).names).toEqual(["b"]);
  expect((await w.train()).names).toEqual(["b"]);
  expect((await w.keiyaku(["verify", id, "--json"])).json.state).toBe("delivered");
});

test("batches shrink, and a clash that a culprit masked is still caught", async () => {
  const w = yard();
  const clean = "! ls | grep -q bad";
  await w.add("a", `${APART} -o -e bad1`);
  for (const name of ["bad1", "bad2", "c", "b"]) await w.add(name, clean);
  const { names, trees } = await w.train();
  expect(names).toEqual(["bad1", "bad2", "b"]);
  expect(trees).toContain(w.tree());
});

test("dependents land in order; a culprit's wait, and every delivery has a row that says why", async () => {
  const w = yard({ files: { shared: "0\n" } });
  const check = "test ! -e bad";
  const late = await w.add("late", check);
  const early = await w.add("early", check, { files: { shared: "1\n" } });
  await w.ok(["amend", late.id, "--after", early.id]);
  const bad = await w.add("bad", check);
  await w.add("child", check, { flags: ["--after", bad.id] });
  await w.add("clash", check, { files: { shared: "2\n" } });
  const input = terms("Add stuck", { checks: ["exit 0"] }).replace("bash", "pwsh");
  const stuck = await w.ok(["bind", "-", "--gates", "verified"], { input });
  w.env.PATH = w.bin;
  for (const name of ["git", "bash", "sh"])
    symlinkSync(name === "git" ? "/usr/bin/git" : `/bin/${name}`, join(w.bin, name));
  w.commit({ stuck: "x\n" }, stuck.worktree);
  await w.ok(["deliver", stuck.id]);
  await delivered(w, "Add unseen", { checks: [check], files: { unseen: "x\n" } });
  const { code, left } = await w.train();
  expect([code, w.git(["log", "--format=%s"])]).toEqual([1, "Add late\nAdd early\nStart"]);
  expect(left).toMatchObject([
    { requirements: [{ status: "unsatisfied" }] },
    { waitingFor: [bad.id] },
    { conflicts: ["shared"] },
    { stops: [{}], requirements: [{ status: "missing" }] },
    { requirements: [{ status: "missing" }, { status: "missing" }] },
  ]);
});

test("a red target is reported as that, and fixes that only work together land together", async () => {
  const w = yard({ project: "test -e a -a -e b" });
  await w.add("a");
  await w.add("c");
  expect((await w.train()).left).toMatchObject(Array(2).fill({ redOnTarget: ["suite"] }));
  await w.add("b");
  expect(await w.train()).toMatchObject({ code: 0, names: [], trees: [w.tree()] });
});

test("a target that moves during the checks is checked again, and a second train waits", async () => {
  const w = yard();
  for (const name of ["a", "b"]) await w.add(name, `${w.pause}\ntest ! -e b -o ! -e mine`);
  let second;
  const { names, trees } = await w.during(() => {
    w.commit({ mine: "x\n" });
    second = w.keiyaku(["verify", "--all", "--json"]);
  });
  expect([names, trees.includes(w.tree())]).toEqual([["b"], true]);
  expect((await second).json.rows).toMatchObject([{ title: "Add b", state: "delivered" }]);
  expect(w.git(["log", "--format=%s"])).toBe("Add a\nChange\nStart");
});

test("members amended or redelivered during the checks are judged as they now are", async () => {
  const w = yard();
  const members = [];
  for (const name of ["bad", "a", "b", "c"]) members.push(await w.add(name, `${w.pause}\ntest ! -e bad`));
  const [mended, amended, spoiled] = members;
  const { names } = await w.during(async () => {
    w.commit({ bad: null, good: "x\n" }, mended.worktree);
    w.commit({ bad: "x\n" }, spoiled.worktree);
    for (const { id } of [mended, spoiled]) await w.ok(["deliver", id]);
    await w.ok(["amend", amended.id, "-"], { input: terms("Add a", { checks: ["false"] }) });
  });
  expect(names).toEqual(["a", "b"]);
  expect(w.git(["ls-tree", "--name-only", "main"])).toBe("README.md\nc\ngood");
});

test("members that each add a test share the run with those put back, and one that guts a test stays", async () => {
  const files = { "src/a.sh": "echo 1\n", "test/a.test.sh": 'test "$(sh src/a.sh)" = 1\n' };
  const w = yard({ project: 'for file in test/*.test.sh; do sh "$file"; done', files });
  const honest = (name) => w.add(name, undefined, { files: { [`test/${name}.test.sh`]: "true\n" } });
  for (const name of ["b", "c", "d"]) await honest(name);
  expect(await w.train()).toMatchObject({ names: [], runs: 2 });
  await honest("e");
  const { id } = await w.add("gutted", undefined, { files: { "src/a.sh": "echo 2\n", "test/a.test.sh": "true\n" } });
  await w.ok(["review", id, "--satisfied", "--summary", "Fine"]);
  await honest("f");
  expect((await w.train()).names).toEqual(["gutted"]);
});

test("members that fail their own checks are set aside without bisecting", async () => {
  const w = yard();
  for (const name of "abcdefgh") await w.add(name, `test -e ${"bdfh".includes(name) ? "missing-" : ""}${name}`);
  const { names, runs, left } = await w.train();
  expect(names).toEqual([..."bdfh"]);
  expect(left.flatMap(statuses)).toEqual(Array(4).fill("unsatisfied"));
  // Each check on the top, each failure alone, and the good ones again.
  expect(runs).toBe(8 + 4 + 4);
});
