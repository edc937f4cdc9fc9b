import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { pluginSuite, pluginWorld, runProgram } from "./plugin-suite.js";

const converse = (w, prompt) => runProgram(w, ["pi", "-p", prompt]);
const read = (path) => (w, folder) => (existsSync(join(folder, path)) ? JSON.parse(w.read(path, folder)) : {});
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

pluginSuite("pi", {
  scopes: ["global", "project"],
  loop: "/kkachi-loop",
  converse,
  prepare(w) {
    w.write({ ".pi/settings.json": { quietStartup: true } });
    w.write({ ".pi/agent/trust.json": { [w.root]: true } }, w.home);
  },
  // Pi's own `remove` leaves an empty list.
  settings: (w) =>
    [read(".pi/agent/settings.json")(w, w.home), read(".pi/settings.json")(w, w.root)].map((each) => ({
      packages: [],
      ...each,
    })),
  leftovers: /^home\/\.pi\/agent\/sessions\//,
});

/** A Pi that stays open, with the extension and a worker `slow` that ends once the file `go` is there. */
async function openPi(replies) {
  const w = await pluginWorld("pi");
  const go = join(w.root, "go");
  const command = JSON.stringify(["sh", "-c", `until [ -e ${go} ]; do sleep 0.1; done; echo Finished`]);
  w.write({ ".keiyaku/akumas/slow.md": `---\nprovider: command\ncommand: ${command}\ntimeout: 2m\n---\n` });
  expect((await w.keiyaku(["install", "pi"])).code).toBe(0);
  const script = replies(w);
  w.model.script = () => script.shift() ?? "Done.";
  const child = spawn("pi", ["--mode", "rpc"], { cwd: w.root, env: w.env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "exit");
  const close = () => child.stdin.end() && closed;
  onTestFinished(() => child.kill() && closed);
  const events = [];
  createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const saw = (type, times = 1) =>
    soon(() => expect(events.filter((each) => each.type === type).length).toBeGreaterThanOrEqual(times));
  return { ...w, send, saw, close, events };
}

test("a native call can be cancelled, and its worker outlives Pi", async () => {
  const w = await openPi(() => [
    { tool: "akuma_history", input: { id: "@nobody" } },
    { tool: "akuma_call", input: { name: "slow", prompt: "Work", alias: "@a" } },
  ]);
  w.send({ type: "prompt", message: "Delegate" });
  await w.saw("tool_execution_update");
  expect(w.model.requests[1].results.join()).toContain("@nobody");
  expect(w.model.requests[0].tools).toEqual(expect.arrayContaining(["akuma_wait", "akuma_tell", "akuma_kill"]));
  expect(w.model.requests[0].tools).not.toContain("mcp__keiyaku__call");
  w.send({ type: "abort" });
  await w.saw("agent_settled");
  w.send({ type: "prompt", message: "/keiyaku @a" });
  await soon(() => expect(w.events.find(({ method }) => method === "notify")?.message).toContain("running"));
  await w.close();

  w.write({ go: "" });
  w.model.script = ({ results }) => (results.length ? "Done." : { tool: "akuma_wait", input: { calls: ["@a"] } });
  await converse(w, "Collect");
  expect(w.model.requests.at(-1).results.join()).toContain("Finished");
}, 120_000);

test("the loop keeps the user's quotes, clears the context, and ends on an abort", async () => {
  const w = await openPi(() => []);
  const words = `it's "so" --completion-promise "ALL DONE"`;
  w.model.script = ({ text, results }) => {
    if (/Kkachi iteration \d/.test(text)) return { hang: true };
    return results.length ? "Started." : { shell: `${/\S.* setup --host pi/.exec(text)[0]} goal` };
  };
  w.send({ type: "prompt", message: `/kkachi-loop ${words}` });
  await soon(() => expect(w.model.requests).toHaveLength(3));
  expect(w.model.requests[0].text).toContain(words);
  expect(w.model.requests[2].text).not.toContain(words);
  w.send({ type: "abort" });
  await soon(() => expect(JSON.parse(w.read(".kkachi/state.json")).ended).toBe("interrupted"));
}, 120_000);
