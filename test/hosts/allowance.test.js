import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { locate } from "../../src/store/project.ts";
import { startCall, waitForCall } from "../../src/workers/calls.ts";
import { findWorker } from "../../src/workers/definition.ts";
import { executorIn } from "../support/executor.js";
import { inOrder } from "./model.js";
import { contractWorld } from "./suite.js";

// No verb takes these options, so the source is called.
vi.mock("node:child_process", async (original) =>
  (await import("../support/built-supervisor.js")).withBuiltSupervisor(await original()),
);

test("a new call continues an earlier session, is priced alone, and ends at its limit", async () => {
  const w = await contractWorld("pi", { worker: { price: { input: 1e6, output: 0 } } });
  const project = locate({ cwd: w.root, env: w.env, signal: new AbortController().signal, progress() {} });
  const worker = await findWorker(project, "pi");
  const run = async (request) => waitForCall(project, (await startCall(project, { worker, ...request })).id);
  w.model.script = inOrder("First.", "Second.");
  const first = await run({ prompt: "Begin." });
  const second = await run({ prompt: "More.", resume: first.id });
  expect(second).toMatchObject({ state: "done", answer: "Second.", session: first.session });
  expect(w.model.requests[1].text).toMatch(/Begin\..*First\..*More\./s);
  expect(first.usage.costUsd + second.usage.costUsd).toBe(w.model.usage.input);

  w.model.script = () => w.host.write(join(w.root, "a"), "a");
  for (const limit of [{ tokens: 1 }, { costUsd: 0.5 }]) {
    const stopped = await run({ prompt: "Never stop.", limit });
    expect(stopped).toMatchObject({ state: "failed", fault: { kind: "limit" } });
    expect((await w.keiyaku(["tell", stopped.id])).err).toMatch("past its limit");
  }
});

test.for(["claude", "codex"])("%s is stopped mid-turn by a budget, and resumes under the next", async (name) => {
  const w = await contractWorld(name, { worker: name === "codex" ? { price: { input: 4, output: 20 } } : {} });
  w.model.script = () => ({ shell: "sleep 0.5", usage: { input: 100_000, output: 10 } });
  const first = executorIn(w, { budgetUsd: 1 });
  await first.admit(name, "plan");
  expect(await first.give(name)).toMatchObject({ how: "exhausted" });
  const { tokens, costUsd } = first.spent();
  expect(tokens).toBe(w.model.usage.input + w.model.usage.output);
  expect(costUsd).toBeGreaterThanOrEqual(1);
  expect(costUsd - costUsd / w.model.requests.length).toBeLessThan(1);

  w.model.script = inOrder({ shell: "sleep 0.5" }, "Done.");
  const second = executorIn(w, { tokens: 1000 });
  expect(await second.give(name)).toEqual({ how: "answered", answer: "Done." });
  expect(w.model.requests.at(-1).results.length).toBeGreaterThan(1);
  expect(second.spent().tokens).toBe(220);

  // The reply that uses up a budget is kept if it is the answer. Codex drops a turn that is stopped so late.
  if (name === "codex") return;
  expect(await executorIn(w, { tokens: 1 }).give(name, "two")).toEqual({ how: "answered", answer: "Done." });
});

test.for(["claude", "codex"])("%s waits out a rate limit", async (name) => {
  const w = await contractWorld(name, { retries: false });
  w.model.script = inOrder({ shell: "echo looked" }, { status: 429 }, "Done.");
  const run = executorIn(w);
  expect(await run.give(name)).toEqual({ how: "answered", answer: "Done." });
  expect(run.pauses()).toHaveLength(1);
  expect(w.model.requests.at(-1).results.join()).toContain("looked");
});
