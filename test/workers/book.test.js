import fc from "fast-check";
import { expect, test } from "vitest";
import { calls } from "../../src/core/call.ts";

const used = fc.record({
  kind: fc.constant("used"),
  inputTokens: fc.nat(),
  outputTokens: fc.nat(),
  costUsd: fc.option(fc.nat()),
});
const other = fc.constantFrom({ kind: "kill-asked" }, { kind: "session", session: "s" });

test("a call runs until its ending, and counts each use once", () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(used, other)), fc.constantFrom("done", "failed", "killed"), (facts, state) => {
      const fold = (call, fact) => calls.fold(call, { ...fact, seq: 1, at: "now" }, "aku/a/0000");
      const running = [{ kind: "called", contract: "kei/a-0000" }, ...facts].reduce(fold, undefined);
      const ended = fold(running, { kind: "ended", state, answer: "", fault: null });
      const sum = (key) => facts.reduce((total, fact) => total + (fact[key] ?? 0), 0);
      const priced = facts.some(({ costUsd }) => typeof costUsd === "number");
      expect([calls.phase(running), calls.phase(ended), calls.owner(ended)]).toEqual(["running", state, "kei/a-0000"]);
      expect(ended.usage).toEqual({
        inputTokens: sum("inputTokens"),
        outputTokens: sum("outputTokens"),
        costUsd: priced ? sum("costUsd") : null,
      });
    }),
  );
});
