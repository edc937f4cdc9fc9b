import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { Panel } from "../src/text/fleet/panel.ts";

const step = (debt, stage, more) => ({ event: stage, message: "", debt, stage, worker: "cheap", attempt: 1, ...more });

test("shows what is under way, and lets what has finished scroll", () => {
  const panel = new Panel(0);
  const totals = { landed: 1, waiting: 1, open: 2 };
  expect(panel.take(step("a", "working"), 0)).toBe(false);
  panel.take(step("b", "working", { title: "Fix b", attempt: 2 }), 5000);
  panel.take({ event: "paused", message: "", provider: "codex", until: new Date(100_000).toISOString() }, 0);
  expect(panel.take(step("a", "landed", { totals, spent: { tokens: 25_000, costUsd: 0 } }), 6000)).toBe(true);
  expect(panel.lines(90, 10, 70_000)).toEqual([
    "█████▒▒▒▒▒░░░░░░░░░░ 1/4 landed, 1 for you · 1:10 · cost unknown, 25k tokens",
    "⧗ codex is paused for 0:30",
    "  working    1:05  cheap  try 2  Fix b",
  ]);
  expect(panel.lines(90, 10, 100_000)).toHaveLength(2);
});

test("fits any window, and holds nothing that a terminal acts on", () => {
  const pieces = ["契約", "👩‍👩‍👧", "e\u0301", "\x1b[2J", "\x1b]0;x\x07", "\x9b", "\n", "\r", "\t", "\u202e", "word "];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: "max" });
  const events = fc.array(fc.record({ debt: text, title: text, worker: text, provider: text }));
  fc.assert(
    fc.property(events, fc.nat(120), fc.nat(12), (all, width, height) => {
      const panel = new Panel(0);
      const totals = { landed: all.length, waiting: 1, open: 3 };
      for (const [until, event] of all.entries()) panel.take(step("", "working", { ...event, totals, until }), 0);
      const lines = panel.lines(width, height, 5);
      expect(lines.length).toBeLessThanOrEqual(height);
      for (const line of lines) {
        expect(stringWidth(line)).toBeLessThanOrEqual(width);
        expect(line).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    }),
    { seed: 1 },
  );
});
