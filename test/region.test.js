import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { regionMatcher, regionsOverlap } from "../src/core/region.ts";

test.each([
  [["src/**"], ["src/a.js", "src/.env", "src/a\nb/c\n.js"], ["srcs/a.js", "a/src/b"]],
  [["src/*.js"], ["src/.a.js", "src/\n.js"], ["src/a/b.js", "src/ajs", "src/a.js\n"]],
  [
    ["./docs/", "/lib", "a.js"],
    ["docs/a/b", "lib", "lib/x", "a.js"],
    ["library", "x/a.js"],
  ],
  [["."], ["a", "b/c"], [".keiyaku/settings.json"]],
  [
    ["app/(shop)/**", "a (1)*"],
    ["app/(shop)/p.tsx", "a (1).png"],
    ["app/shop/p.tsx", "a 1.png"],
  ],
  [["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/i/page.tsx"]],
  [
    ["app/[[...slug]]/*", "[user-id].*", "p/[id].tsx"],
    ["app/[[...slug]]/a", "[user-id].vue", "p/[id].tsx"],
    ["app/s/a"],
  ],
  [["app/[id]/*.[jt]s"], ["app/[id]/a.js", "app/[id]/a.ts"], ["app/i/a.js"]],
  [
    ["v[0-9]/*.[!c]s", "[ab]*"],
    ["v1/a.js", "axe"],
    ["vx/a.js", "v1/a.cs", "c"],
  ],
  [["{src,lib/{a,b}}/*.@(js|ts)", "*.js?(x)"], ["lib/b/x.ts", "a.js", "a.jsx"], ["lib/c/x.ts"]],
  [
    ["c++/*", "a|b*", "$x^*", '"q"*', "{{name}}/*", "a\\*"],
    ["c++/a", "a|bc", "$x^1", '"q"', "{{name}}/a", "a*"],
    ["a", "bc", "q"],
  ],
  [["!src/gen", "src/", "! **/*.lock"], ["src/a"], ["src/gen/a", "src/a.lock"]],
  [["!a"], [], ["a", "b"]],
  [["**", ".*/**", ".keiyak?/*"], [".github/a"], [".keiyaku/a", ".KeiYaku/a", ".keiyaku"]],
  [["**", ".keiyaku/debts/"], [".keiyaku/debts/a.md"], [".keiyaku/settings.json", ".KEIYAKU/debts/a.md"]],
  [[`${"**/a/".repeat(30)}b`], [`${"a/".repeat(60)}b`], [`${"a/".repeat(60)}c`]],
])("%j", (globs, inside, outside) => {
  expect([...inside, ...outside].filter(regionMatcher(globs))).toEqual(inside);
});

test.each([
  ["../a", /has \.\. in it/],
  ["!a/{b,..}/c", /has \.\. in it/],
  ["!", /empty/],
  ["src\\a.js", /backslash/],
  ["+(a|aa)b", /repeated/],
  ["*a*a*a*a*a*b", /stars/],
  ["{a,b}".repeat(40), /alternatives/],
  ["a".repeat(2000), /longer/],
])("refuses glob %#", (glob, why) => {
  expect(() => regionMatcher([glob])).toThrow(why);
});

test.each([
  [["src/a/**"], ["src/b/**"], false],
  [["src/a.js"], ["src/b.js"], false],
  [["tests/a-*.ts"], ["tests/b-*.ts"], false],
  [["src/*.css"], ["src/*.ts"], false],
  [["src/", "!src/b/"], ["src/b/*.js"], false],
  [["src"], ["src/b.js"], true],
  [["tests/a-*"], ["tests/*.ts"], true],
  [["**/x/*"], ["a/**"], true],
])("overlap of %j and %j is %s", (a, b, expected) => {
  expect([regionsOverlap(a, b), regionsOverlap(b, a)]).toEqual([expected, expected]);
});

const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((names) => names.join("/"));
const glob = joined(["a", "b", "ab", "*", "**", "a*", "*b", "?", "{a,b}", "[ab]b", ".*"], 3);
const region = fc.array(
  fc.tuple(fc.constantFrom("", "", "!"), glob).map((parts) => parts.join("")),
  { maxLength: 3 },
);
const NAMES = ["a", "b", "ab", ".b"];
const paths = NAMES.flatMap((a) => [a, ...NAMES.flatMap((b) => [`${a}/${b}`, ...NAMES.map((c) => `${a}/${b}/${c}`)])]);
const seeded = { seed: 7, numRuns: 400 };

test("Regions that share a path always overlap", () => {
  const property = fc.property(region, region, (a, b) => {
    fc.pre(paths.filter(regionMatcher(a)).some(regionMatcher(b)));
    expect(regionsOverlap(a, b)).toBe(true);
  });
  fc.assert(property, seeded);
});

test("the order of globs does not matter", () => {
  const property = fc.property(region, (globs) => {
    expect(paths.filter(regionMatcher(globs.toReversed()))).toEqual(paths.filter(regionMatcher(globs)));
  });
  fc.assert(property, seeded);
});

test("matching name by name agrees with picomatch on whole paths", () => {
  const property = fc.property(glob, (start) => {
    const whole = picomatch(`${start}/*b`, { dot: true });
    expect(paths.filter(regionMatcher([`${start}/*b`]))).toEqual(paths.filter((path) => whole(path)));
  });
  fc.assert(property, seeded);
});

test("punctuation beside a star is literal", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a.+|^$\"'#&;,=-~ ()é"), minLength: 1, maxLength: 6 });
  const property = fc.property(name, name, (head, tail) => {
    fc.pre(!/[*+]\(/.test(`${head}*${tail}`));
    const matches = regionMatcher([`${head}*${tail}`]);
    expect([`${head}x${tail}`, `x${head}${tail}`, `${head}${tail}x`].map(matches)).toEqual([true, false, false]);
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
});
