import fc from "fast-check";
import { expect, test } from "vitest";
import { calls, overLimit, sessionUsage } from "../../src/core/call.ts";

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

test("a price stands in only while the agent gives no cost, and a resumption counts nothing twice", () => {
  const fold = (call, fact) => calls.fold(call, { ...fact, seq: 1, at: "now" }, "aku/a/0000");
  const start = { price: { input: 2, output: 10 }, limit: { tokens: 3e6, costUsd: 5 } };
  const use = (inputTokens, outputTokens, costUsd) => ({ kind: "used", inputTokens, outputTokens, costUsd });
  const first = [{ kind: "called", ...start }, { kind: "session", session: "s" }, use(1e6, 1e5, null)].reduce(
    fold,
    undefined,
  );
  expect([first.usage.costUsd, sessionUsage(first).costUsd, overLimit(first)]).toEqual([3, null, undefined]);
  const resumed = fold(first, { kind: "resumed", ...start, inherits: { session: "s", usage: sessionUsage(first) } });
  expect(fold(resumed, use(1, 1, 0.5)).usage).toEqual({ inputTokens: 1e6 + 1, outputTokens: 1e5 + 1, costUsd: 0.5 });
  expect(overLimit(fold(resumed, use(0, 3e5, null))).message).toMatch("$6.0000");
  expect(overLimit(fold(resumed, use(2e6, 0, 0.1))).message).toMatch("3100000 tokens");
});
