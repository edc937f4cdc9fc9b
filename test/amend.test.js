import fc from "fast-check";
import { expect, test } from "vitest";
import { applyOperations } from "../src/core/amend.ts";
import { contracts } from "../src/core/contract.ts";
import { splitDocument } from "../src/core/document.ts";
import { checkBasis, requirementsOf } from "../src/core/evidence.ts";
import { selectGates } from "../src/core/gates.ts";
import { parseTerms } from "../src/core/terms.ts";
import { terms } from "./support/deal.js";

const SEEDED = { seed: 7, numRuns: 60 };
const START = terms("Sample", { checks: ["true"] });
const amend = (text, operations) => applyOperations(text, splitDocument(operations));
const names = fc.constantFrom("a", "b", "constructor", "toString");

test("operations on criteria do what they would to a map, whatever the line ends", () => {
  const step = fc.tuple(fc.constantFrom("Add", "Update", "Append", "Remove"), names, fc.constantFrom("\n", "\r\n"));
  const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
    const model = new Map();
    let text = amend(START, "## Add: Criteria\nAll of:\n## Add: Notes\nLast.");
    for (const [at, [verb, name, eol]] of steps.entries()) {
      const body = verb === "Remove" ? "" : `Text ${at}.`;
      const run = () => amend(text, `## ${verb}: Criterion ${name}${eol}${body}${eol}`);
      if ((verb === "Add") === model.has(name)) expect(run).toThrow(/criterion/);
      else {
        text = run();
        if (verb === "Remove") model.delete(name);
        else model.set(name, verb === "Append" ? `${model.get(name)}\n\n${body}` : body);
      }
    }
    const criteria = [...model].map(([name, body]) => `### ${name}\n\n${body}\n\n`).join("");
    expect(text).toBe(`${START}\n## Criteria\n\nAll of:\n\n${criteria}## Notes\n\nLast.\n`);
  });
  fc.assert(property, SEEDED);
});

test("every bad operation is named with its line", () => {
  expect(() => amend(START, "hello\n## Replace: Regoin\nx\n## Remove: Region\nx\n## Design\nx")).toThrow(
    /line 1: .*\n.*line 2: .*"Regoin".*\n.*line 4: Remove takes no text.*\n.*line 6: /,
  );
});

test("a group gives each gate once, however groups nest or loop", () => {
  const members = fc.array(fc.oneof(names, fc.constantFrom("reviewed", "legal")));
  const property = fc.property(members, members, (a, b) => {
    const gates = selectGates(["a"], { a: { gates: a }, b: { gates: b } });
    const leaves = (list) => list.filter((name) => name !== "a" && name !== "b");
    expect(leaves(gates).sort()).toEqual([...new Set(leaves([...a, ...(a.includes("b") ? b : [])]))].sort());
  });
  fc.assert(property, SEEDED);
});

test("the newest testimony on the same tree decides a check", () => {
  const rules = { checks: [], setupId: "s" };
  const bound = contracts.fold(undefined, { kind: "bound", terms: parseTerms(START), gates: null, rules }, "kei/x");
  const about = { kind: "attested", requirement: bound.terms.checks[0].id, basis: checkBasis(bound), base: "t" };
  const verdicts = fc.array(fc.record({ tree: names, satisfied: fc.boolean() }), { maxLength: 12 });
  const property = fc.property(verdicts, names, (all, tree) => {
    const contract = all.reduce((state, one) => contracts.fold(state, { ...about, ...one }), bound);
    const last = all.findLast((one) => one.tree === tree);
    const expected = last ? (last.satisfied ? "satisfied" : "unsatisfied") : all.length > 0 ? "stale" : "missing";
    expect(requirementsOf(contract, { tree, base: "t" })[0].status).toBe(expected);
  });
  fc.assert(property, SEEDED);
});
