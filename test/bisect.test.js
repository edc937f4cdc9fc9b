import fc from "fast-check";
import { expect, test } from "vitest";
import { batchSize, bisect } from "../src/core/bisect.ts";

const seeded = { seed: 7, numRuns: 300 };

test("whatever each prefix fails, the one called green passed everything and the next car fails", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.subarray(["a", "b", "c"]), { maxLength: 40 }), async (failing) => {
      const whole = new Set([0]);
      const { green, failures } = await bisect(failing.length, async (count, only) => {
        if (!only) whole.add(count);
        return failing[count - 1].filter((name) => !only || only.includes(name));
      });
      expect(whole).toContain(green);
      expect(failing[green - 1] ?? []).toEqual([]);
      expect(failures.length > 0).toBe(green < failing.length);
      expect(failing[green] ?? []).toEqual(expect.arrayContaining(failures));
    }),
    seeded,
  );
});

test("one bad car is found at any position by trying a logarithmic number of prefixes", async () => {
  for (let length = 1; length <= 64; length++) {
    for (let bad = 0; bad < length; bad++) {
      const tried = new Set();
      const { green } = await bisect(length, async (count) => (tried.add(count) && count > bad ? ["red"] : []));
      expect([green, tried.size <= 1 + Math.ceil(Math.log2(length))]).toEqual([bad, true]);
    }
  }
});

test("a batch is never empty, never grows with failures, and is serial when they are frequent", () => {
  fc.assert(
    fc.property(fc.nat(500), fc.nat(100), (good, bad) => {
      const size = batchSize(good + bad, bad);
      expect(size).toBeGreaterThanOrEqual(1);
      expect(batchSize(good + bad + 1, bad + 1)).toBeLessThanOrEqual(size);
      if (bad > 4 && good < 3 * bad) expect(size).toBe(1);
    }),
    seeded,
  );
});
