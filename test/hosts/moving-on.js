import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { inOrder } from "./model.js";
import { pluginWorld } from "./plugin-suite.js";

/** The hardest case: the first task is cut off, so no stop hook has run when the user asks for something else. */
export function movingOn(name, { prepare, converse, resume }) {
  test(`${name} ends the loop when its user moves on`, async () => {
    const w = await pluginWorld(name);
    await prepare?.(w);
    expect((await w.keiyaku(["install", name])).code).toBe(0);
    const state = () => JSON.parse(w.read(".kkachi/state.json"));
    w.model.script = inOrder(
      { shell: `node "${join(inject("packed"), "dist/kkachi.cjs")}" setup Goal` },
      { status: 400 },
    );
    await converse(w, "Start a loop");
    expect(state()).toMatchObject({ owner: { host: name }, ended: null });

    w.model.script = () => "Paris.";
    await resume(w, "What is the capital of France?");
    expect(w.model.requests.at(-1).text).toContain("France");
    expect(state()).toMatchObject({ iteration: 0, ended: "interrupted" });
  }, 120_000);
}
