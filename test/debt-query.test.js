import fc from "fast-check";
import { expect, test } from "vitest";
import { blankDebt } from "../src/core/debt.ts";
import { cycles, cycleThrough } from "../src/core/graph.ts";
import { parseQuery } from "../src/core/query.ts";
import { matcher } from "../src/debts/query.ts";

const seeded = { seed: 4, numRuns: 300 };
const parse = (text) => parseQuery(text, (id) => id);
const debts = Object.entries({
  a: { priority: 0, title: 'Say "Hi"', createdAt: "2026-08-05T23:59:59.999Z" },
  b: { parent: "a", needs: ["a"], createdAt: "2026-08-06T00:00:00.000Z" },
  c: { parent: "b", needs: ["d"], priority: 3 },
  d: { state: "done" },
}).map(([id, fields]) => ({ id, ...blankDebt(id), ...fields }));
const ledger = { debts: new Map(debts.map((debt) => [debt.id, debt])) };
const find = (text) =>
  debts
    .filter(matcher(ledger, parse(text)))
    .map(({ id }) => id)
    .join("");

const ATOMS = {
  ready: "ac",
  "BLOCKED = false": "acd",
  "state != open": "d",
  "priority<=P2": "abd",
  "priority > 2": "c",
  'title ~ "\\"hi"': "a",
  "title = 'B'": "b",
  "id = c": "c",
  "parent = none": "ad",
  "under = a": "bc",
  "needs = a": "b",
  "blocks = b": "a",
  "blocks != none": "ad",
  "created = 2026-08-05": "a",
  "created > 2026-08-05": "b",
  "created < 2026-08-06T09:00+09:00": "a",
  "updated <= 2030-01-01": "",
};

test("any expression means what its parts do, with the usual precedence", () => {
  const wrap = (part, level) => (part.level < level ? `(${part.text})` : part.text);
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc
        .constantFrom(...Object.entries(ATOMS))
        .map(([text, ids]) => ({ text, level: 2, has: (id) => ids.includes(id) })),
      tie("expression").map((a) => ({ text: `not ${wrap(a, 2)}`, level: 2, has: (id) => !a.has(id) })),
      fc.tuple(tie("expression"), tie("expression"), fc.constantFrom(0, 1)).map(([a, b, level]) => ({
        text: `${wrap(a, level)} ${level ? "and" : "or"} ${wrap(b, level)}`,
        level,
        has: (id) => (level ? a.has(id) && b.has(id) : a.has(id) || b.has(id)),
      })),
    ),
  }));
  fc.assert(
    fc.property(expression, ({ text, has }) => find(text) === [..."abcd"].filter(has).join("")),
    seeded,
  );
});

test("any text is a query or a usage error that names a column", () => {
  const word = fc.constantFrom(..."( ) not and or = ~ < ' \" ready title created priority 1 2026-13-01".split(" "));
  const property = fc.property(fc.array(fc.oneof(word, word, fc.string())), (words) => {
    try {
      find(words.join(" "));
    } catch (error) {
      expect([error.kind, error.message]).toEqual(["usage", expect.stringMatching(/^Column \d+ .*\n.*\n *\^$/)]);
    }
  });
  fc.assert(property, seeded);
});

test.each([
  ["priority ~ 1", "Column 10"],
  ["priority = 4", "Column 12"],
  ["created > 2026-02-30", "Column 11"],
  ["title ~ two words", "Quote a value"],
  ["(ready", "not the end"],
  ["(".repeat(4000), "nest 64 deep"],
  ["ready or ".repeat(500), "4096 characters"],
])("a mistake is named (%#)", (text, message) => expect(() => parse(text)).toThrow(message));

test("cycles are real, and are found whenever there is one", () => {
  const graph = fc.array(fc.array(fc.nat(7), { maxLength: 2 }), { maxLength: 8 });
  const property = fc.property(graph, (links) => {
    const edges = (node) => links[node] ?? [];
    const found = cycles([...links.keys()], edges);
    expect(found.length > 0).toBe(links.some((_, node) => cycleThrough(node, edges)));
    for (const cycle of found) expect(cycle.slice(1).every((node, n) => edges(cycle[n]).includes(node))).toBe(true);
  });
  fc.assert(property, seeded);
});
