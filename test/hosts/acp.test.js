// What the shared suite leaves out for the two agents that speak ACP.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hostWorld } from "./hosts.js";
import { inOrder } from "./model.js";

const call = async (w, name, prompt = "Go") => (await w.keiyaku(["call", name, prompt, "--json"])).json;

describe.each(["gemini", "opencode"])("%s over ACP", (name) => {
  test("with the sandbox off, a read-only call still writes nothing", async () => {
    const w = await hostWorld(name, undefined, { systemPrompt: "Say {env:HOME} plainly." });
    w.write({ ".keiyaku/settings.json": { sandbox: { mode: "off" } } });
    w.model.script = inOrder(
      w.host.write(join(w.root, "a.txt"), "a\n"),
      ({ hasShell }) => (hasShell ? { shell: "echo b > b.txt" } : w.host.write(join(w.root, "b.txt"), "b\n")),
      "Nothing written.",
    );
    expect(await call(w, name, "/nowhere is broken")).toMatchObject({
      fault: null,
      answer: "Nothing written.",
      usage: { inputTokens: 300, outputTokens: 30 },
    });
    expect(["a.txt", "b.txt"].filter((file) => existsSync(join(w.root, file)))).toEqual([]);
    expect(w.model.requests[0].hasShell).toBe(false);
    expect(w.model.requests[0].messages[0].text).toContain("Say {env:HOME} plainly.");
    expect(w.model.requests[0].text).toContain("/nowhere is broken");
  });
});

test("gemini: Google's 400 for a bad key is a bad login", async () => {
  const w = await hostWorld("gemini", () => ({
    status: 400,
    message: "API key not valid. Please pass a valid API key.",
  }));
  expect((await call(w, "gemini")).fault.kind).toBe("auth");
});

test("gemini: an effort is refused rather than ignored", async () => {
  const w = await hostWorld("gemini", () => "Done", { worker: { effort: "high" } });
  expect((await call(w, "gemini")).fault).toEqual({ kind: "unstartable", message: expect.stringMatching(/no effort/) });
});

test("opencode: an effort picks the model's variant, and cost is summed", async () => {
  const w = await hostWorld("opencode", () => "Done", { worker: { effort: "deep" } });
  const model = { variants: { quick: {}, deep: { reasoningEffort: "high" } }, cost: { input: 1000, output: 10_000 } };
  w.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ provider: { mock: { models: { "mock-1": model } } } });
  expect((await call(w, "opencode")).usage.costUsd).toBeCloseTo(0.2);
  expect(w.model.requests[0].body.reasoning_effort).toBe("high");
});
