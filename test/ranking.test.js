import fc from "fast-check";
import { expect, test } from "vitest";
import { countReached, cycleThrough, firstSources } from "../src/core/graph.ts";
import { BASE_WEIGHTS, pick, rank, seeded } from "../src/core/ranking.ts";
import { world } from "./support/world.js";

const TASKS = [
  {
    id: "all",
    kind: "fix",
    priority: 3,
    impact: 2,
    effort: 2,
    risk: 1,
    "kkachi-unblock": 4,
    info_gain: 5,
    failures: 1,
  },
  { id: "plain", owner: "someone" },
  { id: "waits", needs: ["plain"] },
  { id: "over", status: "done", priority: 99 },
];

test.each([
  [[], 29, 0],
  [["--mode", "kkachi"], 34, 0.05],
  [["--mode", "kkachi-stabilize"], 27, 0],
  [["--mode", "unblock"], 50, 0.05],
  [["--mode", "discover"], 62, 0.2],
  [["--mode", "kkachi-debt-burn"], 22, 0.02],
  [["--mode", "incident"], 37, 0],
])("kkachi rank %j scores %d", async (args, score, epsilon) => {
  const { kkachi, write } = world(null);
  write({ ".kkachi/tasks.json": TASKS });
  const { json } = await kkachi(["rank", "--tests-failing", "--json", ...args]);
  expect(json).toMatchObject({ epsilon, ranked: [{ id: "all", score }, { id: "plain" }], waiting: [{ id: "waits" }] });
});

test("a weights file overrides a mode file, which overrides a named mode", async () => {
  const { kkachi, write } = world(null);
  write({
    "t.json": `\ufeff${JSON.stringify(TASKS, null, 2).replaceAll("\n", "\r\n")}`,
    "m.json": { epsilon: 1, weights: { risk: 7, effort: 7 } },
    "c.json": { seed: 1, block_after: 3, risk: 0.5, weights: { "kkachi-unblock": 9 } },
  });
  const args = ["rank", "t.json", "--mode", "incident", "--mode-file", "m.json", "--weights-file", "c.json"];
  const weights = { ...BASE_WEIGHTS, risk: 0.5, effort: 7, unblock: 9 };
  expect((await kkachi([...args, "--json"])).json).toMatchObject({ weights, selected: "plain", explored: true });
  expect((await kkachi([...args, "--epsilon", "0"])).out).toMatch(/^Selected all\n1\. +all +score 40\.5/);
});

test.each([
  [[{ id: "a" }, { id: "a" }], [], 'Task 2: duplicate id "a"'],
  [[{ id: "a", risk: -1 }], [], "Task 1: risk must be a whole number"],
  [{ tasks: [] }, [], "must be an array of tasks"],
  ["[", [], "not valid JSON"],
  [[], ["--mode", "stabilise"], "Unknown mode 'stabilise'. Did you mean stabilize?"],
  [[], ["--weights-file", "c.json"], "efort is unknown. Did you mean effort?"],
])("kkachi rank refuses %j %j", async (tasks, args, message) => {
  const { kkachi, write } = world(null);
  write({ "t.json": tasks, "c.json": { efort: 1 } });
  expect(await kkachi(["rank", "t.json", ...args])).toMatchObject({ code: 2, err: expect.stringContaining(message) });
});

const small = fc.nat(3);
const measures = ["priority", "unblock", "impact", "infoGain", "risk", "effort", "failures"].map((key) => [key, small]);
const candidate = fc.record({
  id: fc.string(),
  kind: fc.constantFrom("fix", "feature"),
  ...Object.fromEntries(measures),
});

test("a ranking ignores input order, a limit only cuts it, and terms add up", () => {
  const property = fc.property(
    fc.uniqueArray(candidate, { selector: ({ id }) => id, maxLength: 40 }),
    small,
    (items, n) => {
      const ranked = rank(items, BASE_WEIGHTS, true);
      expect(rank(items.toReversed(), BASE_WEIGHTS, true, n + 1)).toEqual(ranked.slice(0, n + 1));
      for (const { score, terms } of ranked) expect(Object.values(terms).reduce((a, b) => a + b)).toBe(score);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("ties go to effort, risk, priority, then code point", () => {
  const zero = Object.fromEntries(Object.keys(BASE_WEIGHTS).map((key) => [key, 0]));
  const base = Object.fromEntries(measures.map(([key]) => [key, 1]));
  const tied = [{ id: "z", effort: 0, risk: 9 }, { id: "y", risk: 0 }, { id: "x", priority: 2 }, { id: "B" }];
  const items = [...tied, { id: "a" }, { id: "ｚ" }, { id: "😀" }].map((item) => ({ ...base, ...item }));
  expect(rank(items.toReversed(), zero, false).map(({ item }) => item)).toEqual(items);
});

test("exploring picks ranks 2 and 3 at about the rate asked, the same for a seed", () => {
  const picks = () => Array.from({ length: 2000 }, (_, seed) => pick([1, 2, 3, 4], 0.2, seeded(seed)));
  const shares = [1, 2, 3, 4].map((place) => Math.round(picks().filter((one) => one === place).length / 200));
  expect(shares).toEqual([8, 1, 1, 0]);
  expect(picks()).toEqual(picks());
  expect(pick([1], 1, seeded(0))).toBe(1);
});

test("graph walks agree with a transitive closure", () => {
  const graphs = fc.array(fc.array(fc.nat(5), { maxLength: 3 }), { minLength: 6, maxLength: 6 });
  const property = fc.property(graphs, (graph) => {
    const edges = (node) => graph[node];
    const reach = graph.map((next) =>
      graph.reduce((seen) => new Set([...seen, ...[...seen].flatMap(edges)]), new Set(next)),
    );
    const first = firstSources([0, 1, 2], edges);
    for (const node of graph.keys()) {
      expect(cycleThrough(node, edges) !== undefined).toBe(reach[node].has(node));
      expect(countReached(node, edges, 3)).toBe(Math.min(3, new Set([node, ...reach[node]]).size - 1));
      expect(first.get(node)).toBe([0, 1, 2].find((source) => source === node || reach[source].has(node)));
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a ring of 100,000 needs no stack", () => {
  const edges = (node) => [(node + 1) % 100_000];
  expect(cycleThrough(0, edges)).toHaveLength(100_001);
  expect(firstSources([0], edges).size).toBe(100_000);
});
