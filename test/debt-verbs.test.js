import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { debtRecords } from "../src/core/debt-record.ts";
import { journal } from "../src/store/journal.ts";
import { locate } from "../src/store/project.ts";
import { world } from "./support/world.js";

const at = (name) => `.keiyaku/debts/${name}.md`;
const names = ({ rows }) => rows.map(({ id }) => id.slice(5));

function ledger(debts) {
  const w = world(null);
  for (const [name, yaml] of Object.entries(debts)) w.write({ [at(name)]: `---\n${yaml}\n---\n` });
  return { ...w, debt: (...args) => w.ok(["debt", ...args]), say: (...args) => w.keiyaku(["debt", ...args]) };
}

test("update changes what is named and keeps the rest as typed", async () => {
  const { debt, say, ok, write, read } = ledger({ b: "", c: "needs: [a]" });
  write({
    [at("a")]:
      "---\r\nowner: me # mine\r\nneeds: [gone]\r\n---\r\n# Old\r\n\r\n## Region\r\n\r\n- old\r\n\r\n## Design\r\n\r\nKept\r\n",
  });
  const flags = "--priority P0 --needs b --drop-needs gone --parent b --relates c --supersedes b --kind Fix --risk 0";
  await debt("update", "a", ...flags.split(" "), "--region", "src/**", "--check", "true");
  expect(await debt("show", "a")).toMatchObject({
    ...{ title: "Old", priority: 0, needs: ["debt/b"], parent: "debt/b", relates: ["debt/c"], kind: "fix", risk: 0 },
    body: "# Old\n\n## Design\n\nKept\n\n## Region\n\n```\nsrc/**\n```\n\n## Verification\n\n```bash\ntrue\n```",
  });
  const text = read(at("a"));
  expect(text).toContain("owner: me # mine\r\n");
  expect(text).not.toMatch(/[^\r]\n/);
  expect((await debt("update", "a", "--needs", "b", "--region", "src/**", "--check", "true")).changed).toEqual([]);
  expect((await say("update", "a", "--title", "New", "--needs", "c")).err).toContain("debt/a → debt/c → debt/a");
  expect((await say("update", "a", "--drop-needs", "c")).code).toBe(1);
  expect((await say("update", "a")).code).toBe(2);
  expect((await say("update", "a", "--body", "-")).err).toContain("--clear-body");
  expect(read(at("a"))).toBe(text);
  const piped = await ok(["debt", "update", "a", "--clear-parent", "--body", "-"], { input: "---\nNew\n" });
  expect(piped).toMatchObject({ changed: ["parent", "body"], removed: ["Region", "Verification"] });
  expect(await debt("show", "a")).toMatchObject({ title: "Old", parent: null, body: "---\nNew" });
  await debt("update", "a", "--clear-body");
  expect((await debt("show", "a")).body).toBe("");
});

test("drop unblocks, and reopen clears what the journal held", async () => {
  const { debt, say, root, env } = ledger({ a: "", b: "needs: [a]" });
  expect(names(await debt("blocked"))).toEqual(["b"]);
  expect((await say("drop", "a")).out).toBe("- debt/a · dropped · a\n○ debt/b is no longer blocked\n");
  const facts = journal(locate({ cwd: root, env, signal: new AbortController().signal, progress() {} }));
  facts.append(debtRecords, "debt/a", { kind: "settled", contract: "kei/x", commit: "abc" });
  facts.append(debtRecords, "debt/a", { kind: "attempt-failed", contract: "kei/x", worker: "w", reason: "Red" });
  facts.append(debtRecords, "debt/a", { kind: "set-aside", reason: "Red", kept: null });
  expect((await debt("reopen", "a")).cleared).toEqual(["settlement by kei/x", "set-aside", "1 failed attempt"]);
  expect(await debt("show", "a")).toMatchObject({ status: "ready", failures: 0, aside: null, settled: null });
  expect((await debt("reopen", "a")).changed).toBe(false);
});

test("rank follows the policy, and explain says why", async () => {
  const { debt, say, write } = ledger({ a: "", b: "infoGain: 2\npriority: 3", c: "", d: "needs: [gone]" });
  write({ "w.json": { priority: 0 } });
  expect(names(await debt("rank"))).toEqual(["a", "c", "b"]);
  expect(names(await debt("rank", "--mode", "discover"))).toEqual(["b", "a", "c"]);
  expect((await debt("rank", "--weights-file", "w.json")).selected).toBe("debt/b");
  expect((await debt("rank", "--epsilon", "1", "--seed", "1", "--limit", "1")).explored).toBe(true);
  expect((await say("explain")).out).toContain("debt/a ties with debt/c at 3, and wins on the earlier id.");
  expect((await say("explain", "b")).out).toContain("debt/a beats debt/b by 2: priority +4, info gain -2.");
  expect((await say("explain", "d")).err).toContain("is blocked");
});

test("tree and doctor show what hand edits left", async () => {
  const debts = { top: "", a: "parent: top\nneeds: [b, gone]", b: "parent: top", x: "needs: [y]", y: "needs: [x]" };
  const { debt, say, write } = ledger(debts);
  expect((await say("tree", "top")).out).toBe(`○ debt/top · ready · P2 · top
  · debt/a · blocked · P2 · a
    needs ○ debt/b · ready · P2 · b
    needs ✗ debt/gone · missing
  ○ debt/b · shown above
`);
  expect(names(await debt("tree")).slice(5)).toEqual(["x", "y", "x"]);
  write({ [at("z")]: "---\nid: debt/old\nprioirty: 0\ncreatedAt: May\n---\n## Verifcation\n", [at("bad")]: "---\n" });
  const { code, json } = await say("doctor", "--json");
  expect([code, ...json.rows.map((row) => row.code)]).toEqual([
    1,
    "broken",
    "cycle",
    "missing",
    "time",
    "id",
    "key",
    "terms",
  ]);
  await debt("update", "x", "--drop-needs", "y");
  write({ [at("z")]: null, [at("bad")]: null, [at("gone")]: "" });
  expect(await say("doctor")).toMatchObject({ code: 0, out: "0 problems in 6 debts.\n" });
});

test("a query sees a hand edit of the same size and time at once", async () => {
  const { debt, say, write, root } = ledger({ b: "createdAt: 2026-01-02", c: "createdAt: 2026-01-01" });
  for (const priority of [0, 1, 0]) {
    write({ [at("a")]: `---\npriority: ${priority}\n---\n` });
    utimesSync(join(root, at("a")), 1000, 1000);
    expect((await debt("query", "--where", "priority = 0")).total).toBe(1 - priority);
  }
  expect(names(await debt("query", "--sort", "created"))).toEqual(["c", "b", "a"]);
  expect(names(await debt("query", "--sort", "created", "--reverse"))).toEqual(["b", "c", "a"]);
  const { code, err } = await say("query", "--where", "ready and priorty < 2");
  expect(code).toBe(2);
  expect(err).toContain("Did you mean priority?\n  ready and priorty < 2\n            ^");
});

test("32 writers at once lose nothing", { timeout: 120_000 }, async () => {
  const others = Array.from({ length: 16 }, (_, n) => `n${n}`);
  const { debt } = ledger(Object.fromEntries(["shared", ...others].map((name) => [name, ""])));
  await Promise.all(
    others.flatMap((name) => [debt("add", "Same", "--needs", "shared"), debt("update", "shared", "--needs", name)]),
  );
  const { needs, blocks } = await debt("show", "shared");
  expect(needs.sort()).toEqual(others.map((name) => `debt/${name}`).sort());
  expect(blocks).toHaveLength(16);
});

test("a chain of 10,000 is walked without recursion", { timeout: 120_000 }, async () => {
  const chain = Array.from({ length: 10_000 }, (_, n) => [`n${n}`, n ? `parent: n${n - 1}` : "needs: [n9999]"]);
  const { debt, say } = ledger(
    Object.fromEntries(chain.map(([name, yaml], n) => [name, n ? `${yaml}\nneeds: [n${n - 1}]` : yaml])),
  );
  const { rows } = (await say("doctor", "--json")).json;
  expect(rows.map(({ code }) => code)).toEqual(["cycle"]);
  expect((await debt("query", "--where", "under = n0 and blocked")).total).toBe(9999);
  const { out } = await say("tree", "n0", "--limit", "30000");
  expect(out).toContain("[9999] · debt/n9999");
  expect(out.length).toBeLessThan(2_000_000);
});
