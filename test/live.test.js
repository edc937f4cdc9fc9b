import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { defineWorker } from "./support/workers.js";
import { world } from "./support/world.js";

/** All that a run writes to a real terminal, while its worker tries to retitle the window. */
async function onTerminal(env) {
  const w = world({ a: "old\n" });
  defineWorker(w, "hand", String.raw`sleep 0.2; printf 'all\033]0;owned\007 done'`);
  await w.ok(["debt", "add", "Fix a", "--region", "a", "--check", "grep new a"]);
  const command = "keiyaku run --worker hand --attempts 1 --gates verified";
  const options = { cwd: w.root, env: { ...w.env, ...env }, encoding: "utf8" };
  const { stdout } = spawnSync("script", ["-qec", command, "/dev/null"], options);
  expect(stdout).toContain("all done");
  expect(stdout).not.toContain("owned");
  return stdout;
}

const onLinux = test.runIf(process.platform === "linux");

onLinux("draws a panel without colour under NO_COLOR, and leaves the cursor showing", async () => {
  const out = await onTerminal({ TERM: "xterm", NO_COLOR: "1" });
  expect(out).toContain("\x1b[?25l");
  expect(out.lastIndexOf("\x1b[?25h")).toBeGreaterThan(out.lastIndexOf("\x1b[?25l"));
  expect(out).not.toContain("\x1b[31m");
});

onLinux("writes plain lines to a dumb terminal", async () => {
  expect(await onTerminal({ TERM: "dumb" })).not.toContain("\x1b");
});
