import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pluginSuite, pluginWorld, runProgram } from "./plugin-suite.js";

const OWN = { permissions: { allow: ["Bash(ls)"] }, env: { MINE: "1" } };
const converse = (w, input, options) =>
  runProgram(w, ["claude", "-p", "--permission-mode", "acceptEdits", "--allowedTools=Bash"], { input, ...options });

pluginSuite("claude", {
  scopes: ["global", "project"],
  converse,
  prepare(w) {
    w.write({ ".claude/settings.json": OWN }, w.home);
    w.write({ ".claude/settings.local.json": OWN });
  },
  settings: (w) => [w.read(".claude/settings.json", w.home), w.read(".claude/settings.local.json")].map(JSON.parse),
  // Claude lists every uninstalled plugin under declinedPlugins in .claude.json.
  leftovers: /^home\/(\.claude\/(projects|backups)\/|\.cache\/|\.claude\.json$)/,
});

test("uninstalling from one project leaves another's plugin working, and can be undone", async () => {
  const w = await pluginWorld("claude");
  const other = join(w.base, "other");
  w.git(["init", "-q", other]);
  for (const cwd of [w.root, other]) await w.keiyaku(["install", "claude", "--project"], { cwd });
  expect((await w.kkachi(["uninstall", "--target", "claude"])).out).toContain("removed (project)");
  expect(existsSync(join(w.root, ".claude"))).toBe(false);
  for (const cwd of [w.root, other]) await converse(w, "Hello", { cwd });
  await w.keiyaku(["install", "claude", "--project"]);
  await converse(w, "Hello");
  expect(w.model.requests.map(({ text }) => text.includes("keiyaku:keiyaku"))).toEqual([false, true, true]);
}, 120_000);

test("a worker that Keiyaku starts is not caught by a loop that its transcript names", async () => {
  const w = await pluginWorld("claude");
  await w.keiyaku(["install", "claude"]);
  const setup = await w.kkachi(["setup", "--host", "claude", "A goal"]);
  expect(setup.code).toBe(0);
  const before = w.read(".kkachi/state.json");
  const call = await w.keiyaku(["call", "claude", `Explain this:\n${setup.out}`]);
  expect(call.out, call.err).toContain("Nothing to do.");
  expect(w.model.requests).toHaveLength(1);
  expect(w.read(".kkachi/state.json")).toBe(before);
}, 120_000);
