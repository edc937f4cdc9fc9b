import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fleet, HONEST } from "./support/fleet.js";
import { DIST } from "./support/world.js";

test("without Temporal's SDK, the cluster's commands say what to install and a local run works", async () => {
  const w = fleet({ hand: HONEST });
  const installed = join(w.base, "installed");
  cpSync(DIST, join(installed, "dist"), { recursive: true });
  const keiyaku = (...args) =>
    spawnSync(process.execPath, [join(installed, "dist/keiyaku.cjs"), ...args], {
      cwd: w.root,
      env: w.env,
      encoding: "utf8",
      timeout: 60_000,
    });
  await w.add("Fix a", "a");
  w.git(["clone", "-q", "--bare", ".", join(w.base, "remote.git")]);

  const run = ["run", "--worker", "hand", "--gates", "verified"];
  for (const command of [run, ["join"]]) {
    const { status, stderr } = keiyaku(...command, "--temporal", "127.0.0.1:1", "--remote", join(w.base, "remote.git"));
    expect(stderr).toMatch(/npm i.*@temporalio\/client/);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(status).toBe(1);
  }
  expect(w.calls()).toEqual([]);
  expect([keiyaku(...run).status, w.subjects()]).toEqual([0, ["Fix a"]]);
});
