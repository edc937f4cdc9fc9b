import fc from "fast-check";
import { expect, test } from "vitest";
import { filesOf } from "../src/board/web/contract/patch.ts";

const head = (path) => `diff --git a/${path} b/${path}\nindex 1..2 100644\n--- a/${path}\n+++ b/${path}\n`;

test("every line of a hunk is shown and numbered, whatever it resembles", () => {
  const content = fc.constantFrom("", "x", "-- a/f", "++ b/f", "diff --git a/g b/g", "@@ -1 +1 @@", "index 1..2");
  const line = fc.tuple(fc.constantFrom("+", "-", " "), content).map((parts) => parts.join(""));
  const property = fc.property(fc.array(fc.array(line, { minLength: 1 })), (files) => {
    const parsed = filesOf(files.map((lines, at) => `${head(at)}@@ -7,2 +9 @@\n${lines.join("\n")}\n`).join(""));
    expect(parsed.map((lines) => lines.slice(1).map(({ text }) => text))).toEqual(files);
    for (const [at, lines] of parsed.entries()) {
      const numbers = (mark, first) => files[at].filter((text) => text[0] !== mark).map((_, n) => first + n);
      expect(lines.flatMap(({ before }) => before ?? [])).toEqual(numbers("+", 7));
      expect(lines.flatMap(({ after }) => after ?? [])).toEqual(numbers("-", 9));
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a file that became a link stays one file, and says so", () => {
  const piece = (mode, hunk) => `diff --git a/f b/f\n${mode}\nindex 1..2\n${hunk}\n`;
  const patch =
    piece("deleted file mode 100644", "@@ -1 +0,0 @@\n-old") + piece("new file mode 120000", "@@ -0,0 +1 @@\n+g");
  expect(filesOf(patch).map((lines) => lines.map(({ text }) => text))).toEqual([
    ["@@ -1 +0,0 @@", "-old", "new file mode 120000", "@@ -0,0 +1 @@", "+g"],
  ]);
});
