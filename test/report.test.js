import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { calls } from "../src/core/call.ts";
import { debtRecords } from "../src/core/debt-record.ts";
import { journal } from "../src/store/journal.ts";
import { defineWorker } from "./support/workers.js";
import { world } from "./support/world.js";

/** A project whose journal is written directly, so that calls can have any cost. */
function history() {
  const w = world();
  const facts = journal({ state: join(w.root, ".git/keiyaku") });
  let made = 0;
  onTestFinished(() => vi.useRealTimers());
  const call = (worker, role, debt, attempt, costUsd, fault = null) => {
    const id = `call/${++made}`;
    // Real calls never start within the millisecond in which the last one was judged.
    vi.setSystemTime(Date.now() + 1000);
    facts.append(calls, id, { kind: "called", worker, role, debt, contract: `${debt}-${worker}`, attempt });
    if (!fault) facts.append(calls, id, { kind: "used", inputTokens: 90, outputTokens: 10, costUsd });
    facts.append(calls, id, { kind: "ended", state: fault ? "failed" : "done", answer: "", fault });
  };
  const note = (debt, worker, fact) => facts.append(debtRecords, debt, { contract: `${debt}-${worker}`, ...fact });
  const fail = (debt, worker, cause) =>
    note(debt, worker, { kind: "attempt-failed", worker, cause, claimed: cause === "check" });
  const land = (debt, worker) => note(debt, worker, { kind: "settled", commit: "0123456789" });
  return { ...w, call, fail, land };
}

test("charges a worker for its failures, and a debt for its planner and reviewer", async () => {
  const w = history();
  w.call("strong", "plan", "a", 1, 0.5);
  w.call("cheap", "work", "a", 1, null, { kind: "rate-limit", message: "" });
  w.call("cheap", "work", "a", 1, 1);
  w.fail("a", "cheap", "check");
  w.call("cheap", "work", "a", 2, 1);
  w.fail("a", "cheap", "conflict");
  w.call("strong", "work", "a", 3, 4);
  w.call("strong", "review", "a", 3, 0.25);
  w.land("a", "strong");
  w.call("cheap", "work", "b", 1, 1);
  w.land("b", "cheap");

  const { workers, landed, total, timeline } = await w.ok(["report", "--since", "30d"]);
  expect(workers).toMatchObject([
    { worker: "cheap", attempts: 3, landed: 1, firstTry: 1, falseClaims: 1, tokens: 300, costPerLandedUsd: 3 },
    { worker: "strong", attempts: 1, landed: 1, firstTry: 0, falseClaims: 0, costPerLandedUsd: 4 },
    { role: "review", costUsd: 0.25 },
    { role: "plan", costUsd: 0.5 },
  ]);
  expect(landed.rows).toMatchObject([
    { debt: "b", costUsd: 1 },
    { debt: "a", worker: "strong", attempts: 3, costUsd: 6.75 },
  ]);
  expect(total.costUsd).toBe(7.75);
  expect(timeline.rows.filter(({ outcome }) => outcome === "refused")).toHaveLength(2);
  expect((await w.keiyaku(["report", "--since", "2999-01-01"])).out).toMatch(/^No worker was called since/);
});

test.each([null, 0])("tokens reported at a cost of %s make the cost unknown", async (cost) => {
  const w = history();
  w.call("mute", "work", "a", 1, cost);
  w.call("strong", "review", "a", 1, 1.2);
  w.land("a", "mute");
  const { out } = await w.keiyaku(["report"]);
  expect(out).toMatch(/^mute +1 +1 +1 +0 +100 +unknown +unknown$/m);
  expect(out).toMatch(/^a .* unknown, over \$1\.20$/m);
});

test.each(["yesterday", "2026-02-30", "8", ""])("refuses --since %j", async (since) => {
  const { json } = await world().keiyaku(["report", "--since", since, "--json"]);
  expect(json.error).toMatchObject({ kind: "usage", message: expect.stringContaining("--since must be") });
});

test("counts what a real run did", async () => {
  const w = world({ a: "old\n" });
  defineWorker(w, "liar", "echo done");
  defineWorker(w, "honest", "echo new > a; echo done");
  await w.ok(["debt", "add", "Fix a", "--region", "a", "--check", "grep new a"]);
  await w.ok(["run", "--worker", "liar", "honest", "--attempts", "2", "--gates", "verified"]);
  expect((await w.ok(["report"])).workers).toMatchObject([
    { worker: "honest", attempts: 1, landed: 1, firstTry: 0, falseClaims: 0, costUsd: null },
    { worker: "liar", attempts: 1, landed: 0, falseClaims: 1, costUsd: null },
  ]);
});
