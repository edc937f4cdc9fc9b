import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import paseo from "../../src/workers/providers/paseo.ts";
import { readConfig } from "../../src/workers/providers/paseo-agent.ts";
import { fakePaseo } from "../support/paseo.js";
import { defineWorker } from "../support/workers.js";
import { until, world } from "../support/world.js";

vi.stubGlobal("VERSION", "0.0.0");
const PASSWORD = "open-sesame-42";

function project({ url }, front = "") {
  const w = world();
  w.write({
    ".keiyaku/settings.json": { providers: { paseo: { kind: "paseo", config: { url, provider: "codex" } } } },
    ".keiyaku/akumas/p.md": `---\nprovider: paseo\n${front}---\nBe brief.\n`,
  });
  return w;
}

function open({ url }, { worker, ...more } = {}) {
  const events = [];
  const session = paseo({
    worker: { name: "p", systemPrompt: "", config: { url, provider: "codex" }, ...worker },
    cwd: "/",
    env: {},
    usedBefore: { costUsd: null },
    emit: (event) => events.push(event),
    ...more,
  });
  onTestFinished(() => session.close());
  return { ...session, events };
}

test("a call answers, says that nothing confines it, keeps no password and only disconnects", async () => {
  const daemon = await fakePaseo({
    password: PASSWORD,
    play({ item, finish }) {
      item({ type: "assistant_message", text: "Looking." });
      item({ type: "tool_call", name: "shell", callId: "c1" });
      finish(`It is ${PASSWORD}.`);
    },
  });
  const w = project(daemon, "model: small\neffort: high\n");
  const env = { PASEO_PASSWORD: PASSWORD };
  const { json, err } = await w.keiyaku(["call", "p", "Look", "--json"], { env });
  expect(json).toMatchObject({ state: "done", answer: "It is [password].", readonly: false, session: "a1#e1" });
  expect(json.usage).toEqual({ inputTokens: 10, outputTokens: 3, costUsd: 1 });
  expect(json.caveat).toMatch(/outside .* sandbox, under its own permissions/);
  expect(daemon.of("create_agent")[0].config).toMatchObject({ provider: "codex", model: "small", cwd: w.root });
  expect(daemon.of("set_agent_thinking")[0].thinkingOptionId).toBe("high");
  expect(daemon.of("cancel_agent")).toEqual([]);
  expect((await w.keiyaku(["call", "p", "Look"], { env })).err).toContain(json.caveat);

  defineWorker(w, "other", "env");
  expect((await w.ok(["call", "other", "Show"], { env })).answer).toContain("KEIYAKU_WORKER");
  const files = readdirSync(w.base, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"));
  expect([err, ...stored].filter((text) => text.includes(PASSWORD))).toEqual([]);
});

test("a kill that the daemon never confirms says so", async () => {
  const daemon = Object.assign(await fakePaseo({ play() {} }), { dropOnCancel: true });
  const w = project(daemon);
  const { id } = await w.ok(["call", "p", "Work", "--detach"]);
  await until(() => daemon.turns === 1);
  expect((await w.keiyaku(["kill", id])).out).toContain("Nothing shows that the agent stopped");
});

test.each([undefined, "wrong", "not a token"])("the password %s is an auth fault", async (PASEO_PASSWORD) => {
  const { fault } = await open(await fakePaseo({ password: PASSWORD }), { env: { PASEO_PASSWORD } }).prompt("Hi");
  expect(fault).toMatchObject({ kind: "auth", message: expect.stringContaining("PASEO_PASSWORD") });
});

test.each([
  [{ url: "ws://example.invalid/ws" }, "on this machine"],
  [{ url: "ws://127.0.0.1.example.invalid/ws" }, "on this machine"],
  [{ url: "ws://me:secret@127.0.0.1:1/ws" }, "no password"],
  [{ provider: "codex/small" }, "bare id"],
  [{ provider: undefined }, "config.provider is required"],
  [{ password: "secret" }, "config.password is unknown"],
])("the configuration %j is refused", (change, why) => {
  expect(() => readConfig({ url: "ws://127.0.0.1:1/ws", provider: "codex", ...change })).toThrow(why);
});

test.each([
  [{ model: "huge" }, "no model huge. Offered: small, plain."],
  [{ effort: "max" }, "small offers no effort max. Offered: low, high."],
  [{ model: "plain", effort: "low" }, "Offered: none."],
])("%j makes no agent", async (worker, why) => {
  const daemon = await fakePaseo();
  const { fault } = await open(daemon, { worker }).prompt("Hi");
  expect(fault).toMatchObject({ kind: "unstartable", message: expect.stringContaining(why) });
  expect(daemon.of("create_agent")).toEqual([]);
});

test("a session resumes and counts only its new cost, but not while busy or after a restart", async () => {
  const daemon = Object.assign(await fakePaseo(), { turns: 2 });
  const resume = () => open(daemon, { resume: "a1#e1", usedBefore: { costUsd: 2 } });
  const first = resume();
  expect(await first.prompt("Again")).toEqual({ answer: "Done.", fault: null });
  expect(first.events.at(-1)).toMatchObject({ type: "usage", costUsd: 1 });
  daemon.busy = true;
  expect((await resume().prompt("Again")).fault.message).toContain("is busy");
  expect([daemon.turns, daemon.of("create_agent"), daemon.of("cancel_agent")]).toEqual([3, [], []]);
  Object.assign(daemon, { busy: false, epoch: "e2" });
  expect((await resume().prompt("Again")).fault.message).toMatch(/restarted.*fresh worker/);
  expect(daemon.of("cancel_agent")).toHaveLength(1);
});

test.each([
  ["crash", /dropped.*may still be changing/, ({ socket }) => socket.close()],
  ["crash", /could not be read/, ({ socket }) => socket.send("{")],
  ["crash", /cancelled in Paseo/, ({ push }) => push({ type: "turn_canceled" })],
  ["auth", /401/, ({ push }) => push({ type: "turn_failed", error: "unexpected status 401 Unauthorized" })],
  [
    "crash",
    /events were lost/,
    ({ finish }, daemon) => {
      daemon.seq += 5;
      finish("Part");
    },
  ],
])("a turn that ends badly is a %s fault: %s", async (kind, message, act) => {
  const daemon = await fakePaseo({ play: (turn) => act(turn, daemon) });
  const outcome = await open(daemon).prompt("Hi");
  expect(outcome).toEqual({ answer: "", fault: { kind, message: expect.stringMatching(message) } });
});

test("an older daemon is not steered, and an interrupt does not give the earlier answer", async () => {
  const daemon = await fakePaseo({ play: ({ item }) => item({ type: "tool_call" }) });
  const session = open(daemon);
  const outcome = session.prompt("Work");
  await until(() => session.events.some(({ type }) => type === "tool"));
  expect(await session.steer("Also")).toBe(false);
  session.interrupt();
  expect(await outcome).toEqual({ answer: "", fault: null });
  expect(daemon.of("send_agent_message")).toHaveLength(1);
});

test("a newer daemon is steered, and another person's turn is not taken for ours", async () => {
  const daemon = await fakePaseo({
    modern: true,
    password: "two words",
    play({ text, push, item, finish }) {
      push({ type: "turn_completed", turnId: "theirs" });
      return text === "Also" ? finish("Both.") : item({ type: "tool_call" });
    },
  });
  const session = open(daemon, { env: { PASEO_PASSWORD: "two words" } });
  const outcome = session.prompt("Work");
  await until(() => session.events.some(({ type }) => type === "tool"));
  expect(await session.steer("Also")).toBe(true);
  expect(await outcome).toEqual({ answer: "Both.", fault: null });
});

test("tell interrupts a turn, and later resumes the same agent", async () => {
  const daemon = await fakePaseo({ play: ({ text, finish }) => text === "Work" || finish(`Heard ${text}`) });
  const w = project(daemon);
  const { id } = await w.ok(["call", "p", "Work", "--detach"]);
  await until(() => daemon.turns === 1);
  await w.ok(["tell", id, "Stop", "--interrupt"]);
  expect((await w.ok(["wait", id])).rows[0].answer).toBe("Heard Stop");
  expect((await w.keiyaku(["tell", id, "More"])).err).toContain("under its own permissions");
  expect((await w.ok(["wait", id])).rows[0]).toMatchObject({ answer: "Heard More", usage: { costUsd: 3 } });
  expect([daemon.of("create_agent").length, daemon.of("cancel_agent").length]).toEqual([1, 1]);
});
