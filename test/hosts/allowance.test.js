import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { locate } from "../../src/store/project.ts";
import { startCall, waitForCall } from "../../src/workers/calls.ts";
import { findWorker } from "../../src/workers/definition.ts";
import { DIST } from "../support/world.js";
import { inOrder } from "./model.js";
import { contractWorld } from "./suite.js";

// No verb takes these options, so the source is called. It looks for the built supervisor beside itself.
vi.mock("node:child_process", async (original) => {
  const real = await original();
  const built = (word) => (word.endsWith("supervisor.cjs") ? join(DIST, "supervisor.cjs") : word);
  return { ...real, spawn: (program, args, options) => real.spawn(program, args.map(built), options) };
});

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
