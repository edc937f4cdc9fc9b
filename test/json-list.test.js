import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { withEntry, withoutEntry } from "../src/setup/hosts/json-list.ts";

const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c,\n");
const joined = (items) =>
  fc
    .tuple(gap, ...items.map((item) => fc.tuple(gap, item, gap).map((parts) => parts.join(""))))
    .map(([last, ...each]) => each.join(",") + last);
const list = (names) => joined(names.map((name) => fc.constant(`"${name}"`))).map((text) => `"plugin": [${text}]`);
const file = (plugins) =>
  fc
    .shuffledSubarray([fc.constant('"a": "http://x"'), fc.constant('"b": [1,]')])
    .chain((others) => fc.shuffledSubarray([...others, ...plugins], { minLength: others.length + plugins.length }))
    .chain(joined)
    .map((text) => `{${text}}\n`);

test("adding an entry and taking it out gives back the same bytes", () => {
  const files = fc.tuple(fc.constantFrom("", "\ufeff"), fc.oneof(file([]), file([list(["x", "y"])])));
  fc.assert(
    fc.property(files, ([mark, text]) => {
      const added = withEntry(mark + text, "plugin", "ours", "f");
      expect(parse(added.slice(mark.length)).plugin).toEqual(["ours", ...(parse(text).plugin ?? [])]);
      expect(withEntry(added, "plugin", "ours", "f")).toBe(added);
      expect(withoutEntry(added, "plugin", "ours", "f")).toBe(mark + text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an entry that the user moved is taken out, and every comment stays", () => {
  const names = fc.shuffledSubarray(["x", "y", "ours"]).filter((each) => each.includes("ours"));
  const files = names.chain((each) => file([list(each)]));
  fc.assert(
    fc.property(files, (text) => {
      const errors = [];
      const rest = withoutEntry(text, "plugin", "ours", "f");
      const { plugin, ...others } = parse(text);
      expect({ plugin: [], ...parse(rest, errors, { allowTrailingComma: true }) }).toEqual({
        ...others,
        plugin: plugin.filter((name) => name !== "ours"),
      });
      expect(errors).toEqual([]);
      expect(rest.match(/a, b|c,/g)).toEqual(text.match(/a, b|c,/g));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['{\n"a": }', "f is not valid JSON at line 2."],
  ["[]", "f does not hold a JSON object."],
  ['{"plugin": "x"}', 'f has a "plugin" that is not a list.'],
])("refuses %s", (text, message) => {
  expect(() => withEntry(text, "plugin", "ours", "f")).toThrow(message);
});
