import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { alive, defineWorker } from "./support/workers.js";
import { until, world } from "./support/world.js";

async function doctor(w, options) {
  const { code, json } = await w.keiyaku(["doctor", "--json"], options);
  const said = (area) =>
    json.rows
      .filter((row) => row.area === area)
      .map(({ level, message, remedy }) => `${level}: ${message} → ${remedy}`)
      .join("\n");
  expect(json.rows.filter(({ level, remedy }) => level !== "ok" && !remedy)).toEqual([]);
  return { code, said };
}

test("outside git it finds agents, has no problem and creates nothing", async () => {
  const w = world(null);
  w.write({ claude: "#!/bin/sh\necho '2.1.3 (Claude Code)'", codex: "#!/bin/sh\necho broken >&2; exit 3" }, w.bin);
  const { code, said } = await doctor(w);
  expect(code).toBe(0);
  expect(said("git")).toMatch(/^note: .*no repository/);
  expect(said("agents")).toMatch(/ok: claude 2\.1\.3 .*\nnote: .*codex --version failed: exit 3 broken/);
  expect(readdirSync(w.root)).toEqual([]);
  expect((await w.keiyaku(["doctor"])).out).toMatch(/^✓ node .*→ git init\n.*No problems\.\n$/s);
});

test("broken settings hide no other problem", async () => {
  const w = world();
  w.write({ ".keiyaku/settings.json": "{", ".keiyaku/debts/a.md": "---\ntitle: A\nneeds: [debt/gone]\n---\n" });
  w.write({ ".keiyaku/settings.json": { chekcs: {} }, ".gitconfig": "[user]\nuseConfigOnly = true\n" }, w.home);
  const { code, said } = await doctor(w);
  expect(code).toBe(1);
  expect(said("settings").match(/^problem/gm)).toHaveLength(2);
  expect(said("git")).toMatch(/^problem: .*no identity.*user\.name/);
  expect(said("ledger")).toMatch(/^problem: .*debt\/gone.*keiyaku debt doctor/);
});

test("an old git and workers that cannot start are problems", async () => {
  const w = world();
  w.write({
    [join(w.bin, "git")]: "#!/bin/sh\necho git version 2.9.5",
    ".keiyaku/settings.json": { run: { workers: ["absent"] } },
    ".keiyaku/akumas/typo.md": "---\nprovider: comand\n---\n",
    ".keiyaku/akumas/far.md": "---\nprovider: paseo\n---\n",
    ".keiyaku/akumas/spare.md": "---\nprovider: command\ncommand: [nowhere]\n---\n",
  });
  const { said } = await doctor(w);
  expect(said("git")).toMatch(/^problem: 2\.9\.5 is too old/);
  for (const part of ["no provider comand", "problem: There is no worker absent", "note: spare needs", "config.url"])
    expect(said("workers")).toContain(part);
});

test("leftovers are told from live work, and their remedies clear them", async () => {
  const w = world();
  defineWorker(w, "slow", "sleep 60");
  w.write({ ".keiyaku/settings.json": { checks: { red: { run: "test ! -e bad" } } } });
  const input = "# Work\n\n## Objective\n\nWork.\n\n## Region\n\n```\n**\n```\n";
  const { id, worktree } = await w.ok(["bind", "-"], { input });
  w.commit({ bad: "x" }, worktree);
  const verified = await w.keiyaku(["verify", id]);
  expect(verified.out + verified.err).toContain("scene:");
  const call = await w.ok(["call", "slow", "Wait", "--detach"]);
  const before = await doctor(w);
  process.kill(call.pid, "SIGKILL");
  await until(() => !alive(call.pid));
  rmSync(worktree, { recursive: true });
  w.write({ "stray/file": "x" }, dirname(worktree));
  const { code, said } = await doctor(w);
  await w.keiyaku(["kill", call.id]);

  expect([before.code, code]).toEqual([0, 1]);
  expect(before.said("leftovers")).toMatch(/^note: Folders kept from failed checks: 1, [\d.]+ MiB/);
  for (const part of [`died. → keiyaku kill ${call.id}`, `lost its worktree. → keiyaku reconcile ${id}`, "stray"])
    expect(said("leftovers")).toContain(part);
  await w.ok(["reconcile", id]);
  expect((await doctor(w)).code).toBe(0);
});

test.each(["claude", "codex"])("the worker files that init writes for %s are valid", async (agent) => {
  const w = world();
  w.write({ [agent]: "#!/bin/sh\necho 1.0" }, w.bin);
  await w.ok(["init"]);
  expect((await doctor(w)).said("workers")).toBe("ok: planner, reviewer, strong, worker → undefined");
});

test.runIf(process.platform === "linux")("a sandbox that cannot start, or is off, is a note", async () => {
  const w = world(null);
  w.write({ bwrap: "#!/bin/sh\necho no namespaces >&2; exit 1" }, w.bin);
  expect((await doctor(w)).said("sandbox")).toMatch(/^note: .*no namespaces.*→ Let bwrap/);
  w.write({ ".keiyaku/settings.json": { sandbox: { mode: "off" } } });
  expect((await doctor(w)).said("sandbox")).toMatch(/^note: It is turned off/);
});
