import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { until, world } from "../support/world.js";

const AGENT = [process.execPath, fileURLToPath(new URL("../support/acp-agent.js", import.meta.url))];

function acpWorld(command = AGENT, front = "", body = "") {
  const w = world();
  w.write({ ".keiyaku/akumas/a.md": `---\nprovider: acp\ncommand: ${JSON.stringify(command)}\n${front}---\n${body}` });
  return { ...w, call: async (prompt) => (await w.keiyaku(["call", "a", prompt, "--json"])).json };
}

test("the answer is the last message, with the worker's model, effort and system prompt", async () => {
  const w = acpWorld(AGENT, "model: large\neffort: high\n", "Be brief.\n");
  const call = await w.call("HTTP 401 é");
  expect(JSON.parse(call.answer)).toEqual({ text: "Be brief.\n\nHTTP 401 é", loaded: false, m: "large", e: "high" });
  expect(call).toMatchObject({ state: "done", usage: { inputTokens: 15, outputTokens: 2, costUsd: 0.5 } });
  const events = w.read(call.transcript).trimEnd().split("\n").map(JSON.parse);
  expect(events.filter(({ type }) => type === "tool")).toMatchObject([{ name: "read", summary: "a.txt" }]);
});

test("a resumed session's replayed history is neither its answer nor its cost", async () => {
  const w = acpWorld(AGENT, "", "Be brief.\n");
  const { id } = await w.call("first");
  await w.ok(["tell", id, "second"]);
  const [call] = (await w.ok(["wait", id])).rows;
  expect(JSON.parse(call.answer)).toEqual({ text: "second", loaded: true });
  expect(call.usage).toEqual({ inputTokens: 30, outputTokens: 4, costUsd: 0.75 });
});

test("an agent that cannot load a session is told in a new one", async () => {
  const w = acpWorld([...AGENT, "forgetful"]);
  const { id } = await w.call("first");
  await w.ok(["tell", id, "second"]);
  const [call] = (await w.ok(["wait", id])).rows;
  expect(JSON.parse(call.answer)).toEqual({ text: expect.stringContaining("second"), loaded: false });
  expect(call.usage.costUsd).toBe(1);
});

test("a provider's config may name the program, and a prompt is never a slash command", async () => {
  const w = world();
  w.write({ ".keiyaku/settings.json": { providers: { mine: { kind: "acp", config: { command: AGENT } } } } });
  const { answer } = await w.ok(["call", "mine", "/etc is odd"]);
  expect(JSON.parse(answer).text).toBe("Message:\n/etc is odd");
});

test("a read-only worker is allowed to read, once, and not to edit", async () => {
  expect((await acpWorld().call("ask")).answer).toBe("read:allow_once edit:reject_once");
});

test("kill cancels the turn and keeps what was said", async () => {
  const w = acpWorld();
  const { id, transcript } = await w.ok(["call", "a", "hang", "--detach"]);
  await until(() => w.read(transcript).includes("So far"));
  await w.ok(["kill", id]);
  expect((await w.keiyaku(["wait", id])).out).toMatch(/killed.*\n {2}So far/);
});

test.each([
  ["-32000", "auth", /No luck/],
  ["429", "rate-limit", /No luck/],
  ["503", "server", /No luck/],
  ["-32603", "crash", /No luck/],
  ["refusal", "crash", /refused/],
  ["die", "crash", /^exit 3\nout of memory/],
])("a turn that ends in %s is a fault of kind %s", async (word, kind, message) => {
  expect((await acpWorld().call(`please ${word}`)).fault).toEqual({ kind, message: expect.stringMatching(message) });
});

test.each([
  [["no-such-agent"], "", "unstartable", /no-such-agent was not found/],
  [["yes"], "", "crash", /outside its protocol/],
  [["echo", "usage: agent"], "", "crash", /usage: agent/],
  [[...AGENT, "future"], "", "unstartable", /version 99/],
  [AGENT, "model: huge\n", "unstartable", /no model huge. It offers: small, large/],
])("a program that cannot serve says why (%#)", async (command, front, kind, message) => {
  expect((await acpWorld(command, front).call("go")).fault).toEqual({ kind, message: expect.stringMatching(message) });
});
