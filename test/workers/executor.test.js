import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { calls } from "../../src/core/call.ts";
import { Pause } from "../../src/fleet/pauses.ts";
import { journal } from "../../src/store/journal.ts";
import { executorIn } from "../support/executor.js";
import { defineWorker, unconfined } from "../support/workers.js";
import { until, world } from "../support/world.js";

vi.mock("node:child_process", async (original) =>
  (await import("../support/built-supervisor.js")).withBuiltSupervisor(await original()),
);

const report = (fields) => `echo "$KEIYAKU_REPORT" '${JSON.stringify(fields)}' >&2`;
const GATED = "until [ -e ~/go ]; do sleep 0.05; done; echo through";

/** A world whose worker `hand` runs `script`, in which $n counts its starts. */
function handWorld(script) {
  const w = unconfined(world());
  defineWorker(w, "hand", `echo >> ~/starts; n=$(wc -l < ~/starts)\n${script}`);
  const starts = () => (existsSync(join(w.home, "starts")) ? w.read("starts", w.home).length : 0);
  const newest = (run) => journal(run.project).list(calls)[0];
  return { ...w, starts, newest, open: () => w.write({ go: "" }, w.home) };
}

test("one key is one call, however often and however nearly at once it is given", async () => {
  const w = handWorld(`${report({ inputTokens: 5, costUsd: 0.5 })}; echo answer $n`);
  const [first, second, third] = [executorIn(w), executorIn(w), executorIn(w, { tokens: 0 })];
  const turns = [...(await Promise.all([first.give("hand"), second.give("hand")])), await third.give("hand")];
  expect(turns).toEqual(Array(3).fill({ how: "answered", answer: "answer 1" }));
  expect(first.spent().costUsd + second.spent().costUsd).toBe(0.5);
  expect(w.newest(first)).toMatchObject({ key: "one", role: "plan", debt: "debt/x", readonly: true });
  expect(await third.give("hand", "two")).toMatchObject({ how: "exhausted" });
  expect(w.starts()).toBe(1);
});

test("work that its run stopped is resumed, and work that a person killed is not", async () => {
  const w = handWorld(GATED);
  const first = executorIn(w);
  const work = (run) => run.give("hand", "one", { role: "work" });
  const stopped = work(first);
  await until(w.starts);
  first.stop.abort(new Error("Stop"));
  await expect(stopped).rejects.toThrow("Stop");
  const resumed = work(executorIn(w));
  await until(() => w.starts() === 2);
  await w.ok(["kill", w.newest(first).id]);
  expect(await resumed).toMatchObject({ how: "killed" });
  expect(await work(executorIn(w))).toMatchObject({ how: "killed" });
  expect(w.starts()).toBe(2);
});

test("a call whose supervisor keeps dying is resumed three times", async () => {
  const w = handWorld(GATED);
  const run = executorIn(w);
  const turn = run.give("hand");
  for (const n of [1, 2, 3, 4]) {
    await until(() => w.starts() === n);
    process.kill(w.newest(run).pid, "SIGKILL");
  }
  expect(await turn).toMatchObject({ how: "failed", reason: expect.stringContaining("supervisor died") });
  // A plan has no further attempts, so a later run asks for it again.
  w.open();
  expect(await executorIn(w).give("hand")).toMatchObject({ answer: "through" });
});

test("parallel calls pass a budget by at most one reply each", async () => {
  const w = handWorld(`while :; do ${report({ outputTokens: 10, costUsd: 0.1 })}; sleep 0.3; done`);
  const run = executorIn(w, { budgetUsd: 1 });
  const turns = await Promise.all(["a", "b", "c"].map((key) => run.give("hand", key)));
  expect(turns).toEqual(Array(3).fill({ how: "exhausted", reason: "The budget of $1 is spent." }));
  expect(run.spent().tokens).toBeGreaterThanOrEqual(100);
  expect(run.spent().tokens).toBeLessThanOrEqual(120);
});

test("time ends a silent call and a long pause", async () => {
  for (const script of [GATED, `${report({ retryAfterMs: 3_600_000 })}; exit 75`]) {
    const run = executorIn(handWorld(script), { forMs: 800 });
    expect(await run.give("hand")).toEqual({ how: "exhausted", reason: "The time of 800ms is up." });
  }
});

test("a budget refuses a worker with no price, and charges one that has it", async () => {
  const w = handWorld(report({ inputTokens: 1_000_000, outputTokens: 100_000 }));
  await expect(executorIn(w, { budgetUsd: 9 }).admit("hand", "review")).rejects.toMatchObject({ code: "no-price" });
  const file = ".keiyaku/akumas/hand.md";
  w.write({ [file]: w.read(file).replace("command:", "price: { input: 2, output: 10 }\ncommand:") });
  const run = executorIn(w, { budgetUsd: 9 });
  await run.admit("hand", "work");
  await run.give("hand");
  expect(run.spent()).toEqual({ tokens: 1_100_000, costUsd: 3 });
});

test("a rate limit pauses every worker of the provider for as long as it asks", async () => {
  const w = handWorld(`[ $n = 1 ] && { ${report({ retryAfterMs: 1500 })}; exit 75; }; echo served`);
  defineWorker(w, "other", "echo too");
  const run = executorIn(w);
  const limited = run.give("hand");
  const { until: end } = await until(() => run.pauses()[0]);
  expect(await run.give("other", "two")).toMatchObject({ answer: "too" });
  expect(await limited).toEqual({ how: "answered", answer: "served" });
  const [first, ...later] = journal(run.project).list(calls).reverse();
  expect(Date.parse(end) - Date.parse(first.endedAt)).toBeGreaterThanOrEqual(1500);
  expect(later.map(({ startedAt }) => startedAt >= end)).toEqual([true, true]);
});

test.for([
  ["echo '429 rate limit {\"retryAfterMs\": 1}' >&2; exit 1", "failed", "429"],
  [`${report({ retryAfterMs: 86_400_000 })}; exit 75`, "unavailable", "too long"],
  [`${report({ cost: 1 })}; sleep 60`, "unavailable", "costUsd"],
])("%s ends as %s", async ([script, how, words]) => {
  const run = executorIn(handWorld(script));
  expect(await run.give("hand")).toEqual({ how, reason: expect.stringContaining(words) });
  expect(run.pauses()).toEqual([]);
});

test("a worker that could not start is tried again by the next run", async () => {
  const w = handWorld("");
  w.write({ "hand-worker": null }, w.bin);
  expect(await executorIn(w).give("hand")).toMatchObject({ how: "unavailable" });
  defineWorker(w, "hand", "echo here");
  expect(await executorIn(w).give("hand")).toMatchObject({ answer: "here" });
});

test("a lasting outage ends after few tries, none of them sooner than the service asked", () => {
  const waits = fc.array(fc.option(fc.nat(600_000), { nil: undefined }), { minLength: 1 });
  const property = fc.property(waits, (asked) => {
    const pause = new Pause();
    for (let now = 0, tries = 0; ; now = pause.until, tries++) {
      const wait = asked[tries % asked.length];
      if (pause.fault(now, wait, now) === "hopeless") return now > 5 * 3_600_000;
      if (pause.until < now + (wait ?? 1000) || tries > 2500) throw new Error(`Try ${tries} came too soon.`);
    }
  });
  fc.assert(property, { seed: 1 });
});
