import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { pluginSuite, pluginWorld } from "./plugin-suite.js";

const OWN = `\ufeff{\r\n  // Mine.\r\n  "$schema": "https://opencode.ai/config.json",\r\n  "snapshot": false, /* slow */\r\n}\r\n`;
const GLOBAL = ".config/opencode/opencode.json";
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });
const servers = new WeakMap();

/** `opencode run` exits at the first idle, so conversations go through `serve`. */
async function serve(w) {
  const child = spawn("opencode", ["serve", "--hostname=127.0.0.1", "--port=0"], { cwd: w.root, env: w.env });
  const closed = once(child, "exit");
  onTestFinished(() => child.kill("SIGKILL") && closed);
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
  await soon(() => expect(said).toMatch(/http:\S+\s/));
  return async (path, body) => {
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${/http:\S+/.exec(said)[0]}${path}`, post);
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return text && JSON.parse(text);
  };
}

async function conversation(w) {
  if (!servers.has(w)) servers.set(w, serve(w));
  const api = await servers.get(w);
  const path = `/session/${(await api("/session", { title: "Test" })).id}`;
  const say = (text) => {
    const [, command, words] = /^\/(\S+) ?(.*)/s.exec(text) ?? [];
    if (command) return api(`${path}/command`, { command, arguments: words });
    return api(`${path}/message`, { parts: [{ type: "text", text }] });
  };
  return { say, abort: () => api(`${path}/abort`, {}) };
}

const ended = (w) => JSON.parse(w.read(".kkachi/state.json")).ended;

pluginSuite("opencode", {
  scopes: ["project", "global"],
  loop: "/kkachi-loop",
  async converse(w, prompt) {
    const reply = await (await conversation(w)).say(prompt);
    // Nothing tells that a plugin has chosen not to go on.
    await (prompt.startsWith("/") ? soon(() => expect(ended(w)).not.toBeNull()) : sleep(1500));
    return reply;
  },
  prepare(w) {
    w.write({ "opencode.jsonc": OWN });
    w.write(
      { [GLOBAL]: { $schema: "https://opencode.ai/config.json", ...JSON.parse(w.read(GLOBAL, w.home)) } },
      w.home,
    );
  },
  settings: (w) => [w.read("opencode.jsonc"), w.read(GLOBAL, w.home)],
  leftovers: /^home\/\.local\/(share|state)\/opencode\//,
});

test("an abort ends the loop, and so does a user who moves on", async () => {
  const w = await pluginWorld("opencode");
  expect((await w.keiyaku(["install", "opencode"])).code).toBe(0);
  for (const how of ["abort", "move on"]) {
    const { say, abort } = await conversation(w);
    let looping = false;
    w.model.script = ({ text, results }) => {
      if (text.includes("Something else")) return "Fine.";
      looping = /Kkachi iteration \d/.test(text);
      if (looping) return how === "abort" ? { hang: true } : { status: 401 };
      return results.length ? "Started." : { shell: `${/\S.* setup --host opencode/.exec(text)[0]} goal` };
    };
    await say("/kkachi-loop goal");
    await soon(() => expect(looping).toBe(true));
    expect(ended(w)).toBeNull();
    await (how === "abort" ? abort() : sleep(1500).then(() => say("Something else")));
    await soon(() => expect(ended(w)).toBe("interrupted"));
  }
  expect(w.model.requests[0].text).toContain("These rules hold only while");
  // A model that fails must not use up iterations.
  expect(JSON.parse(w.read(".kkachi/state.json")).iteration).toBe(1);
}, 120_000);
