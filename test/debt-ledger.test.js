import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { contracts } from "../src/core/contract.ts";
import { blankDebt } from "../src/core/debt.ts";
import { debtRecords } from "../src/core/debt-record.ts";
import { bodyOf, debtText, splitFrontMatter } from "../src/core/debt-text.ts";
import { targets } from "../src/core/target.ts";
import { parseDebt, rewriteDebt } from "../src/debts/format.ts";
import { entryOf, mayChangeUnseen, unpack } from "../src/debts/index-entry.ts";
import { findDebt } from "../src/debts/ledger.ts";
import { debtOverview } from "../src/debts/overview.ts";
import { rankDebts } from "../src/debts/ranking.ts";
import { settleDebt } from "../src/debts/settle.ts";
import { refuseCycles } from "../src/debts/write.ts";
import { journal } from "../src/store/journal.ts";
import { locate } from "../src/store/project.ts";
import { world } from "./support/world.js";

const file = (yaml) => `---\n${yaml}\n---\n`;

function ledger(debts) {
  const { root, env, write, read } = world(null);
  const put = (entries) => {
    for (const [name, yaml] of Object.entries(entries)) write({ [`.keiyaku/debts/${name}.md`]: file(yaml) });
  };
  put(debts);
  const project = locate({ cwd: root, env, signal: new AbortController().signal, progress() {} });
  const order = async (mode) => (await rankDebts(project, { mode })).map(({ id }) => id.slice(5));
  return { project, facts: journal(project), put, write, order, read: (name) => read(`.keiyaku/debts/${name}.md`) };
}

test("a settlement is recorded once and outlives a reverted file, until the debt is reopened", async () => {
  const { project, facts, put, order, read } = ledger({ a: "title: A", b: "needs: [a]", bad: "[" });
  for (const id of ["debt/a", "debt/a", "debt/bad", "debt/gone"]) await settleDebt(project, id, "kei/x", "abc");
  expect(read("a")).toContain("state: done");
  expect(read("bad")).toBe(file("["));
  expect(facts.facts(debtRecords, "debt/a").total).toBe(1);
  put({ a: "title: A" });
  expect((await findDebt(project, "a")).state).toBe("done");
  expect(await order()).toEqual(["b"]);
  facts.append(debtRecords, "debt/a", { kind: "reopened" });
  await settleDebt(project, "debt/a", "kei/x", "abc");
  expect(await order()).toEqual(["a"]);
});

test("ranking follows failures, a red target, holders and set-aside", async () => {
  const { project, facts, order } = ledger({ a: "", b: "", c: "kind: fix", d: "needs: a\npriority: 3", e: "state: x" });
  expect(await order()).toEqual(["a", "b", "c"]);
  facts.append(debtRecords, "debt/a", { kind: "attempt-failed", contract: "kei/x", worker: "w", reason: "red" });
  expect(await order()).toEqual(["b", "c", "a"]);
  facts.append(targets, "main", { kind: "checked", name: "suite", check: "1", tree: "t", green: false });
  expect(await order()).toEqual(["c", "b", "a"]);
  facts.append(contracts, "kei/y", { kind: "bound", debt: "debt/c" });
  facts.append(debtRecords, "debt/b", { kind: "set-aside", reason: "Three attempts failed.", kept: null });
  expect(await order()).toEqual(["a"]);
  const { rows, ...counts } = await debtOverview(project, 3);
  expect(rows.map(({ status }) => status)).toEqual(["ready", "aside", "held"]);
  expect(counts).toEqual({ total: 4, ready: 1, blocked: 1, held: 1, aside: 1, proposed: 0, broken: 1 });
  facts.append(contracts, "kei/y", { kind: "abandoned", reason: "" });
  expect(await order()).toEqual(["c", "a"]);
});

test("urgency and unblocking pass along open debts only, and modes reweigh them", async () => {
  const chain = { a: "priority: 3", b: "needs: a", c: "needs: [a, b]", d: "needs: c", e: "needs: d\npriority: 0" };
  const cut = { x: "priority: 3\ninfo_gain: 9", y: "needs: x\nstate: drop", z: "needs: y\npriority: 0" };
  const { project, order, write } = ledger({ ...chain, ...cut });
  expect((await rankDebts(project)).map(({ id, terms }) => [id, terms.priority, terms.unblock])).toEqual([
    ["debt/a", 12, 9],
    ["debt/z", 12, 0],
    ["debt/x", 0, 0],
  ]);
  expect(await order("kkachi-discover")).toEqual(["x", "a", "z"]);
  write({ ".keiyaku/modes/calm.json": { weights: { unblock: -9 } } });
  expect(await order("calm")).toEqual(["z", "x", "a"]);
});

test("a write that would close a cycle is refused", () => {
  const debt = (id, fields) => ({ ...blankDebt(id), id, ...fields });
  const debts = new Map([["a", debt("a", { needs: ["b"], parent: "b" })]]);
  expect(() => refuseCycles(debts, debt("b", { needs: ["a"] }))).toThrow("cycle of needs: b → a → b");
  expect(() => refuseCycles(debts, debt("b", { parent: "a" }))).toThrow("cycle of parent");
  expect(() => refuseCycles(debts, debt("c", { needs: ["a"] }))).not.toThrow();
});

test("any text that is written reads back, for us and for other YAML readers", async () => {
  const awkward = fc.constantFrom("null", "No", "1.10", "---", "\n", ": ", " #", "'", '"', "\\", "a", " ", ",", "\x85");
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: awkward, maxLength: 4 }));
  const property = fc.asyncProperty(text, text, async (note, next) => {
    const written = debtText({ title: "T", note, extra: [note] }, "Body");
    expect(parse(splitFrontMatter(written).yaml)).toEqual({ title: "T", note, extra: [note] });
    expect((await parseDebt(written, "a.md")).note).toBe(note);
    expect(rewriteDebt(written, "a.md", { note: next })).toBe(
      debtText({ title: "T", note: next, extra: [note] }, "Body"),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  "# Heading\n",
  "---\n---\nBody",
  "---\n# Only a comment\n---",
  "\n---\nstate:\nnote: # later\ntitle: 1.10\n---\n",
  "---\n  title: Indented\n  NEEDS:\n    - a\n    - b\n---\n",
  "---\n{title: Flow, state: 'open'}\n---\n",
  "---\nnote: |\n  Two\n  lines\n\npriority: p1\nneeds:\n- a\n...\nBody\n\n---\nMore\n",
])("rewriting %j changes only what was asked", async (text) => {
  const changes = { state: "done", note: "Paid: twice", needs: ["debt/z"] };
  const rewritten = rewriteDebt(text, "a.md", changes);
  expect(await parseDebt(rewritten, "a.md")).toEqual({ ...(await parseDebt(text, "a.md")), ...changes });
  expect(bodyOf(rewritten)).toBe(bodyOf(text));
  expect(rewritten.split("#").length).toBe(text.split("#").length);
});

test.each(["\r\n", "\r"])("lines may end in %j", async (end) => {
  const text = "\n---\ntitle: A\nneeds:\n  - b\n---\nOne\nTwo\n";
  const saved = text.replaceAll("\n", end);
  expect([await parseDebt(saved, "a.md"), bodyOf(saved)]).toEqual([await parseDebt(text, "a.md"), "One\nTwo"]);
  const close = (from) => rewriteDebt(from, "a.md", { state: "done" });
  expect(close(saved)).toBe(close(text).replaceAll("\n", end));
});

test.each([
  ["---\ntitle: A\n", "a.md:1: the front matter has no closing"],
  [file("title: A\nTitle: B"), "a.md:3: title is given twice"],
  [file("title: A\nnote: a: b"), "a.md:3: the front matter is not valid YAML"],
  [file("needs: [[a]]"), "a.md:2: needs must be a list of debt ids"],
  [file("risk: -1"), "a.md:2: risk must be a whole number"],
  [file("- a"), "a.md:2: the front matter must be lines of key: value"],
])("%j is broken", (text, problem) => expect(parseDebt(text, "a.md")).rejects.toThrow(problem));

test("an index entry gives back every field, and a file changed in this tick is not trusted", () => {
  const debt = Object.fromEntries(["id", ...Object.keys(blankDebt(""))].map((key) => [key, key]));
  expect(unpack("id", entryOf({}, debt)[5])).toEqual(debt);
  expect([5, 500].map((age) => mayChangeUnseen({ ctimeMs: 9000.5 }, 9000 + age))).toEqual([true, false]);
  expect([1500, 3000].map((age) => mayChangeUnseen({ ctimeMs: 9000 }, 9000 + age))).toEqual([true, false]);
});
