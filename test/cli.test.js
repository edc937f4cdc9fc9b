import { expect, test } from "vitest";
import { world } from "./support/world.js";

test("help and version need no project", async () => {
  const { keiyaku, kkachi } = world(null);
  expect((await keiyaku(["--help"])).out).toContain("Usage: keiyaku COMMAND");
  expect((await kkachi(["--version"])).out).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect((await keiyaku(["help", "settings"])).out).toContain("worktree.create");
});

test("a usage error exits 2 and names the nearest word", async () => {
  const { keiyaku } = world(null);
  expect(await keiyaku(["setings"])).toMatchObject({ code: 2, err: expect.stringContaining("Did you mean settings?") });
  expect((await keiyaku(["task", "ls"])).err).toContain("Did you mean debt?");
  const result = await keiyaku(["settings", "--jsno", "--json"]);
  expect(result.code).toBe(2);
  expect(result.json.error).toMatchObject({ code: "usage", hint: "keiyaku settings --help" });
});

test("a project record wholly shadows the user's", async () => {
  const { write, home, base, root, ok } = world();
  write({ ".keiyaku/settings.json": { checks: { a: { run: "user", timeout: "1m" }, b: { run: "b" } } } }, home);
  write({ ".keiyaku/settings.json": `\ufeff{\r\n"checks": {"a": {"run": "project"}}}\r\n` });
  const { settings, sources } = await ok(["-C", root, "settings"], { cwd: base });
  expect(settings.checks).toEqual({ a: { run: "project" }, b: { run: "b" } });
  expect(sources).toEqual({ "checks.a": "project", "checks.b": "user" });
});

test("every unknown setting is named with the nearest known one", async () => {
  const { write, keiyaku } = world();
  write({ ".keiyaku/settings.json": { cheks: {}, worktree: { create: [{ name: "a", argv: ["a"], timeoutMS: 1 }] } } });
  const { code, err } = await keiyaku(["settings"]);
  expect(code).toBe(1);
  expect(err).toContain("cheks is unknown. Did you mean checks?");
  expect(err).toContain("worktree.create.0.timeoutMS is unknown. Did you mean timeoutMs?");
});
