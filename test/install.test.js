import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "./support/world.js";

test.each([
  [[], 2, "Name a host"],
  [["cluade"], 2, "There is no host cluade"],
  [["claude", "--project", "--global"], 2, "not both"],
  [["Claude"], 1, "claude is not on PATH"],
  [["--all"], 1, "Claude Code: skipped"],
  [["--target", "all"], 1, "Claude Code: skipped"],
])("install %j writes nothing and says why", async (args, code, message) => {
  const w = world(null);
  const result = await w.kkachi(["install", ...args]);
  expect(result.out + result.err).toContain(message);
  expect(result.code).toBe(code);
  expect(existsSync(join(w.home, ".keiyaku/plugins"))).toBe(false);
});

test("a failed installation is reported, and can be undone even once the host is gone", async () => {
  const w = world(null);
  w.write({ claude: "#!/bin/sh\necho 'Disk full' >&2\nexit 1\n" }, w.bin);
  const failed = await w.keiyaku(["install", "claude"]);
  expect(failed).toMatchObject({ code: 1, out: expect.stringContaining("Disk full") });
  w.write({ claude: null }, w.bin);
  expect(await w.keiyaku(["uninstall", "--all"])).toMatchObject({
    code: 0,
    out: expect.stringContaining("Claude Code: removed"),
  });
  expect(existsSync(join(w.home, ".keiyaku/plugins"))).toBe(false);
});

test.each(["keiyaku", "kkachi"])("every command and option in the %s skill is real", async (program) => {
  const w = world(null);
  const { out } = await w[program](["skill", program]);
  expect(out).toMatch(/^## /);
  const options = new Map();
  for (const [, verb, rest] of out.matchAll(new RegExp(`(?:^|\`)${program} ((?:debt )?[a-z]+)([^\`\\n]*)`, "gm"))) {
    options.set(verb, [...(options.get(verb) ?? []), ...(rest.match(/--[a-z-]+/g) ?? [])]);
  }
  expect(options.size).toBeGreaterThan(3);
  for (const [verb, flags] of options) {
    const help = (await w[program]([...verb.split(" "), "--help"])).out;
    for (const word of [`Usage: ${program} ${verb}`, ...flags]) expect(help).toContain(word);
  }
});

test("kkachi prompt ends with the skill's contract", async () => {
  const w = world(null);
  await w.kkachi(["setup", "A goal"]);
  const [, contract] = (await w.kkachi(["skill", "kkachi"])).out.split("### The contract");
  expect((await w.kkachi(["prompt"])).out).toContain(contract);
});
