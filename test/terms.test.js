import fc from "fast-check";
import { expect, test } from "vitest";
import { debtTerms, declaresRegion } from "../src/contracts/debt-terms.ts";
import { splitDocument } from "../src/core/document.ts";
import { parseTerms } from "../src/core/terms.ts";

const fence = (info, text) => `\`\`\`${info}\n${text}\n\`\`\`\n`;
const HEAD = "# Fix `__init__`\n## Objective\nMake it work.\n";
const BASE = `${HEAD}## Region\nsrc/**\n`;
const CHECKS = `${BASE}## Verification\n`;
const FULL = `${CHECKS}${fence("bash timeout=2m", "npm test")}${fence("sh", "a\nb")}## Rewrites\n- test/a.js\n## Criteria\n### Fast\nYes.\n`;

test("reads the title, globs and checks", () => {
  expect(parseTerms(FULL)).toMatchObject({
    title: "Fix `__init__`",
    document: FULL,
    region: ["src/**"],
    rewrites: ["test/a.js"],
    checks: [
      { shell: "bash", script: "npm test", timeoutMs: 120_000 },
      { shell: "sh", script: "a\nb", timeoutMs: 1_800_000 },
    ],
  });
});

test.each([
  ["**/a/**\npkg/__init__.py\n*\n\n---\n", ["**/a/**", "pkg/__init__.py", "*"]],
  ["src/**\n---\n", ["src/**"]],
  ["Makefile\n---\n\nNotes\n-----\nMore", ["Makefile"]],
  ["a\n!a/b <!-- generated -->", ["a", "!a/b"]],
  ["- **\n* **\n1. !a b.md\n- src/\\*.js", ["**", "!a b.md", "src/*.js"]],
  ["- `a/**`, `b` (new)\n- !`c`\n<!--\nd\n-->", ["a/**", "b", "!c"]],
  [`Only these:\n${fence("text", "# why\n  a/**\n\nb # too")}`, ["a/**", "b"]],
])("Region %j", (text, region) => {
  expect(parseTerms(`${HEAD}## Region\n${text}`).region).toEqual(region);
});

test("duplicate checks share an id and keep their positions; commented ones do not run", () => {
  const text = `${CHECKS}${fence("bash", "a")}<!--\n${fence("sh", "x")}-->\n1. Then\n   ~~~sh\n   a\n   ~~~\n${fence("BASH timeout=30m", "\na  \n")}`;
  const [first, second, third, ...rest] = parseTerms(text).checks;
  expect([third, second.script, rest]).toEqual([first, "a", []]);
  expect(second.id).not.toBe(first.id);
});

test.each(["Notes", "Reason", "Decision", "Content", "Specification", "Regression", "設計"])("keeps ## %s", (name) => {
  expect(parseTerms(`${BASE}## ${name}\n${fence("", "## Region")}`).document).toContain(`## ${name}`);
});

test.each([
  ...["Verifcation", "Verification:", "**Region**", "Regoin", "Rewrite"].map((name) => [
    `${BASE}## ${name}`,
    /line 6: .*Did you mean/,
  ]),
  [`${BASE}## Verify\n${fence("sh", "a")}`, /Did you mean "## Verification"/],
  [`${BASE}## Notes\n### Verification\n${fence("sh", "a")}`, /line 7: .*second-level/],
  [`${BASE}##Verification\n`, /line 6: .*needs a space/],
  [`${BASE}## REGION\na`, /line 6: .*twice/],
  [`${BASE}# More`, /second title/],
  [`${CHECKS}npm test`, /line 6: .*no check/],
  [`${CHECKS}\`\`\`sh\na\n`, /line 7: .*never closed/],
  [`${CHECKS}\`\`\`\`sh\na\n\`\`\``, /line 7: .*never closed/],
  [`${CHECKS}\`\`\`sh\na\n${fence("sh", "b")}`, /line 7: .*never closed/],
  [`${BASE}## Notes\n\`\`\`\n## Verification\n${fence("sh", "b")}`, /line 7: .*never closed/],
  [`${BASE}## Notes\n<!--\n## Verification\n${fence("sh", "b")}`, /line 7: This HTML/],
  [CHECKS + fence("python", "a"), /"python"/],
  [CHECKS + fence("sh", "# later"), /no command/],
  [CHECKS + fence("sh timeout=5", "a"), /needs a duration/],
  [CHECKS + fence("sh timout=5m", "a"), /one timeout=/],
  [`${HEAD}## Region\n!a`, /includes no path/],
  [`${BASE}a.js, b.js`, /line 6: .*not a glob/],
  [`${BASE}!src/gen (generated)`, /line 6: .*not a glob/],
  [`${BASE}## Notes\n##\u00a0Verification`, /line 7: .*no-break/],
  [BASE + "x".repeat(300_000), /256 KiB/],
  [BASE + "\n".repeat(20_000), /lines/],
  [BASE + "> ".repeat(5000), /nests .* line 6/],
  [BASE + "- a\n".repeat(2500), /list items/],
])("refuses document %#", (text, why) => {
  expect(() => parseTerms(text)).toThrow(why);
});

test("gives every problem at once, in line order", () => {
  const attempt = () => parseTerms(`## Region\n../a\n## Verification\n${fence("", "")}`);
  expect(attempt).toThrow(/1: .*title.*\n.*1: .*Objective.*\n.*2: .*\.\..*\n.*4: .*no shell.*\n.*4: .*no command/);
});

const seeded = { seed: 11, numRuns: 200 };

test("line ends, a byte order mark, heading case and blank lines change nothing", () => {
  const { document: _, ...clean } = parseTerms(FULL);
  const blanks = fc.infiniteStream(fc.constantFrom("", "\n", " \n\n"));
  const property = fc.property(fc.constantFrom("\n", "\r\n", "\r"), fc.boolean(), blanks, (end, marked, gaps) => {
    const text = FULL.replace(/^(?!b$)/gm, () => gaps.next().value).replace(/^##.*/gm, (line) => line.toUpperCase());
    expect(parseTerms((marked ? "\uFEFF" : "") + text.replaceAll("\n", end))).toMatchObject(clean);
  });
  fc.assert(property, seeded);
  expect(parseTerms(FULL.replace("Yes", "No")).id).not.toBe(clean.id);
});

test("any mix of lines is split without loss, and is read or refused", () => {
  const line = fc.constantFrom(...FULL.split("\n"), "", "---", "===", "> ```", "- ```sh", "<!--", "-->", "    x", "#");
  const property = fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
    const text = BASE + lines.join("\n");
    expect(
      splitDocument(text)
        .sections.map(({ start, end }) => text.slice(start, end))
        .join(""),
    ).toBe(text);
    try {
      expect(parseTerms(text).region).toContain("src/**");
    } catch (error) {
      expect(error.code).toBe("invalid-contract");
    }
  });
  fc.assert(property, seeded);
});

const debt = (body, title = "Retry uploads") => ({ id: "debt/retry-1a2b", title, body });

test("a bare debt gets its title as the Objective and every path as its Region", async () => {
  for (const title of ["Retry uploads", "# of retries #", "```x", "<!-- y"]) {
    expect(await debtTerms(debt("", title))).toMatchObject({ title, region: ["**"], checks: [] });
  }
  expect((await debtTerms(debt(""))).document).toContain("## Objective\n\nRetry uploads\n");
});

test("a debt's prose and sections become the terms", async () => {
  const body = `# Retry uploads\nThey fail.\n## Region\nsrc/\n# Log\n## Notes\n## Notes\n## Verification\n${fence("sh", "a")}`;
  const terms = await debtTerms(debt(body));
  expect(terms).toMatchObject({ region: ["src/"], checks: [{ script: "a" }] });
  expect(terms.document).toMatch(/## Objective\s+They fail\./);
  expect(parseTerms(terms.document)).toEqual(terms);
  expect([await declaresRegion(debt(body)), await declaresRegion(debt(fence("", "## Region")))]).toEqual([true, false]);
});

test("a debt's problems name the debt and the line of its body", async () => {
  await expect(debtTerms(debt("Why.\n\n## Verifcation\n"))).rejects.toThrow(
    /debt\/retry-1a2b.*\n {2}line 3 of its body/,
  );
});
