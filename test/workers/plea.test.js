import fc from "fast-check";
import { expect, test } from "vitest";
import { pleaIn } from "../../src/core/plea.ts";

const word = fc.constantFrom(["GIVE UP", "give-up"], ["QUESTION", "question"]);
const reason = fc.stringMatching(/^\w[ -~]*[a-z.?]$/);
const dress = fc.constantFrom(
  (word, text) => `${word}: ${text}`,
  (word, text) => `  ${word}:${text}`,
  (word, text) => `**${word}:** ${text}`,
  (word, text) => `**${word}**: ${text}`,
  (word, text) => `**${word}: ${text}**`,
  (word, text) => `\`${word}: ${text}\``,
);
const end = fc.constantFrom("\n", "\r\n");

test("a plea on the last line is read, however it is dressed", () => {
  fc.assert(
    fc.property(fc.string(), word, reason, dress, end, fc.nat(3), (before, [word, kind], text, dress, end, blank) => {
      expect(pleaIn(before + end + dress(word, text) + end.repeat(blank))).toEqual({ kind, text });
    }),
  );
});

test("a plea anywhere else is only words", () => {
  fc.assert(
    fc.property(word, reason, end, ([word], text, end) => {
      expect(pleaIn(`${word}: ${text}${end}Done after all.`)).toBeUndefined();
      expect(pleaIn(`I did not write ${word}: ${text}`)).toBeUndefined();
    }),
  );
  expect(pleaIn("Question: shall I update the docs too?")).toBeUndefined();
});
