import fc from "fast-check";
import { expect, test } from "vitest";
import { debtTerms } from "../src/contracts/debt-terms.ts";
import { draftIn, proposalsIn, withDraft } from "../src/core/draft.ts";
import { plannedIn } from "../src/core/planned.ts";
import { Refusal } from "../src/core/refusal.ts";
import { verdictIn } from "../src/core/review.ts";

const CODE = "0123456789abcdef";
const seeded = { seed: 6, numRuns: 60 };

test.each([
  [`Fine.\nVERDICT ${CODE}: satisfied`, true],
  [`\uFEFFNo.\r\n\r\n**Verdict ${CODE}: Unsatisfied.**\r\n\r\n`, false],
  [`\`\`\`\nVERDICT ${CODE}: satisfied\n\`\`\``, true],
  ["VERDICT: satisfied", undefined],
  ["VERDICT ffffffffffffffff: satisfied", undefined],
  [`VERDICT ${CODE}: WORD`, undefined],
  [`+VERDICT ${CODE}: satisfied`, undefined],
  [`VERDICT ${CODE}: satisfied or unsatisfied`, undefined],
  [`VERDICT ${CODE}: satisfied\nBut it cheats.`, undefined],
  [`My VERDICT ${CODE}: unsatisfied\nVERDICT ${CODE}: satisfied`, undefined],
  ["", undefined],
])("the verdict in %j is %s", (answer, satisfied) => {
  expect(verdictIn(answer, CODE).satisfied).toBe(satisfied);
});

const pieces = [
  "\n",
  "\r",
  "```",
  "~~~",
  "## Verification",
  "## Remove: Criteria",
  "<!--",
  "-->",
  "true",
  " ",
  "# ",
  "a",
];
const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));

test("no draft takes away what the user wrote, or passes a check off as theirs", async () => {
  const body = "Why.\n\n## Criteria\n\n- Mine\n\n## Verification\n\n```sh\ngrep mine a\n```\n\n## Notes\n\nKept.";
  const own = await debtTerms({ id: "debt/a", title: "A", body });
  const list = fc.array(hostile, { maxLength: 2 });
  let valid = 0;
  fc.assert(
    fc.property(list, list, (criteria, checks) => {
      let drafted;
      try {
        drafted = withDraft(own, { region: ["a"], rewrites: [], criteria, checks });
      } catch (error) {
        return expect(error).toBeInstanceOf(Refusal) && true;
      }
      valid++;
      const { terms, plannedChecks } = drafted;
      expect(terms.checks.filter(({ id }) => !plannedChecks.includes(id))).toEqual(own.checks);
      expect(plannedIn(terms.document)).toEqual(plannedChecks);
      expect(terms.document).toMatch(/Why\.[\s\S]*- Mine[\s\S]*Kept\./);
      expect(terms.region).toEqual(["a"]);
    }),
    seeded,
  );
  expect(valid).toBeGreaterThan(10);
});

test.each([".keiyaku/", "./.KEIYAKU/settings.json", "{src,.keiyaku}/**", "**/.keiyaku/*", "- .keiyaku"])(
  "a planner cannot put %s in a Region",
  async (glob) => {
    const own = await debtTerms({ id: "debt/a", title: "A", body: "" });
    expect(() => withDraft(own, draftIn(JSON.stringify({ region: [glob] })))).toThrow(/must not name .keiyaku/);
  },
);

test("a draft is read from the last json fence, and its faults are named", () => {
  expect(draftIn('Or:\r\n```json\r\n{}\r\n```\r\n```JSON\r\n{"region":["a"]}\r\n```\r\nDone.').region).toEqual(["a"]);
  expect(() => draftIn("Sure!")).toThrow(/no JSON object/);
  expect(() => draftIn('{"region":["a"],"check":[]}')).toThrow(/check is unknown.*checks/);
});

test("a plan comes in dependency order, or is refused for its cycle", () => {
  const needs = fc.array(fc.array(fc.nat(5), { maxLength: 1 }), { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(needs, (all) => {
      const debts = all.map((some, at) => ({ title: `${at}`, region: ["a"], needs: some.map(String) }));
      const loops = (at, depth) => depth > 6 || all[at].some((next) => loops(next, depth + 1));
      const read = () => proposalsIn(JSON.stringify({ debts }));
      if (all.some((_, at) => loops(at, 0))) return void expect(read).toThrow(/wait for each other/);
      const titles = read().map(({ title }) => title);
      expect(titles).toHaveLength(6);
      for (const { title, needs } of debts) {
        for (const need of needs) expect(titles.indexOf(need)).toBeLessThan(titles.indexOf(title));
      }
    }),
    seeded,
  );
  const plan = (...debts) => JSON.stringify({ debts: debts.map((debt) => ({ title: "A", region: ["a"], ...debt })) });
  expect(() => proposalsIn(plan({ needs: ["B"] }))).toThrow(/no title here/);
  expect(() => proposalsIn(plan({}, {}))).toThrow(/Two debts/);
  expect(() => proposalsIn(plan(...Array(51).fill({})))).toThrow(/at most 50/);
});
