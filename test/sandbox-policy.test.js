import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { layersOf, seatbeltProfile } from "../src/system/sandbox-policy.ts";

const path = fc.array(fc.constantFrom("a", "ab", "b"), { minLength: 1, maxLength: 4 }).map((to) => `/${to.join("/")}`);
const access = fc.constantFrom("write", "read", "private", "hide");
const policy = fc.array(fc.record({ path, access, isFolder: fc.constant(true) }), { maxLength: 12 });

const lastOver = (rules, at) => rules.findLast((rule) => `${at}/`.startsWith(`${rule.path}/`))?.access ?? "read";

test("applied in order, the layers give each path its deepest rule, and leave no folder above one free to move", () => {
  const holds = (rules, at) => {
    const layers = layersOf(rules);
    const byDepth = rules.toSorted((a, b) => a.path.length - b.path.length);
    expect(lastOver(layers, at)).toBe(lastOver(byDepth, at));
    for (const parent of layers.map((layer) => dirname(layer.path))) {
      if (lastOver(layers, parent) === "write") expect(layers.map((layer) => layer.path)).toContain(parent);
    }
  };
  fc.assert(fc.property(policy, path, holds), { seed: 1, numRuns: 500 });
});

test("a Seatbelt profile denies writes, then follows the layers with their paths quoted", () => {
  const profile = seatbeltProfile([
    { path: '/t/x/"r\\', access: "read", isFolder: true },
    { path: "/t", access: "write", isFolder: true },
    { path: "/h/key", access: "hide", isFolder: false },
  ]);
  const places = [
    "(deny file-write* ",
    '(allow file-write* (subpath "/t"))',
    '(deny file-read* (subpath "/h/key"))',
    '(deny network-outbound (remote unix-socket (subpath "/h/key")))',
    '(deny file-write-unlink (literal "/t/x"))',
    '(deny file-write* (subpath "/t/x/\\"r\\\\"))',
  ].map((line) => profile.indexOf(line));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});
