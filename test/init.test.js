import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detect } from "../src/setup/recipes.ts";
import { world } from "./support/world.js";

const AGENT = "#!/bin/sh\nexit 1\n";
const offline = { env: { npm_config_offline: "true", npm_config_update_notifier: "false" } };
const settingsOf = (w) => JSON.parse(w.read(".keiyaku/settings.json"));

test("an npm project gets its check, install, cache and roles, and a second run changes nothing", async () => {
  const w = world({
    "package.json": { name: "a", scripts: { test: "node -e 0" } },
    "package-lock.json": { name: "a", lockfileVersion: 3, packages: { "": { name: "a" } } },
    Makefile: "test:\n\tnpm test\n",
  });
  w.write({ codex: AGENT, pi: AGENT }, w.bin);
  const { code, out } = await w.keiyaku(["init"], offline);
  expect([code, out]).toEqual([0, expect.stringMatching(/`npm test` passed.*Found codex, pi.*exclude: node_modules/s)]);
  expect(settingsOf(w)).toEqual({
    checks: { node: { run: "npm test" } },
    worktree: {
      create: [{ name: "npm-install", argv: expect.arrayContaining(["npm", "ci"]) }],
      cache: { key: ["package.json", "package-lock.json"], paths: ["node_modules"] },
    },
    run: { workers: ["worker", "strong"], reviewer: "reviewer", planner: "planner" },
  });
  expect(w.read(".keiyaku/akumas/reviewer.md")).toMatch(/provider: codex\n.*readonly: true/s);
  expect(await w.ok(["init"])).toMatchObject({ files: [], ownChecks: ["node"], ignored: [] });
});

test("a command that passes only with uncommitted files is not enabled", async () => {
  const w = world({ Makefile: "test:\n\tcat local\n" });
  w.write({ local: "x" });
  expect((await w.keiyaku(["init"])).out).toMatch(/`make test` is not enabled: it failed.*local: No such file/s);
  expect(settingsOf(w)).toEqual({});
  w.commit({ local: "x" });
  expect((await w.ok(["init"])).added).toEqual({ "checks.make": { run: "make test" } });
});

test("pytest is enabled, and what it leaves is ignored once", async () => {
  const w = world({ "tests/test_a.py": "def test_a():\n    assert 1 + 1 == 2\n" });
  expect(await w.ok(["init"])).toMatchObject({ added: { "checks.pytest": {} }, ignored: ["__pycache__/"] });
  w.write({ ".keiyaku": null });
  expect((await w.ok(["init"])).ignored).toEqual([]);
});

test("the tests of a src layout import the project, not an installed copy of it", async () => {
  const w = world({
    "src/colorsys.py": "OURS = True\n",
    "tests/test_a.py": "import colorsys\ndef test_a():\n    assert colorsys.OURS\n",
  });
  expect((await w.ok(["init"])).trials).toMatchObject([{ verdict: "passed" }]);
});

test("the user's values, hooks and worker files are kept", async () => {
  const w = world({ Makefile: "check:\n\tcat made\n" });
  const own = { worktree: { create: [{ name: "mine", argv: ["touch", "made"] }] }, run: { jobs: 2 } };
  w.write({ ".keiyaku/settings.json": `\uFEFF${JSON.stringify(own)}\r\n`, ".keiyaku/akumas/worker.md": "mine" });
  w.write({ ".keiyaku/settings.json": { run: { reviewer: "strict" } } }, w.home);
  w.write({ claude: AGENT }, w.bin);
  expect((await w.ok(["init"])).files).toEqual([".keiyaku/settings.json", ".keiyaku/akumas/planner.md"]);
  const run = { jobs: 2, workers: ["worker"], planner: "planner" };
  expect(settingsOf(w)).toEqual({ ...own, run, checks: { make: { run: "make check" } } });
  expect(w.read(".keiyaku/akumas/worker.md")).toBe("mine");
});

test("broken settings are refused and left as they are", async () => {
  const w = world();
  w.write({ ".keiyaku/settings.json": "{ oops" });
  expect(await w.keiyaku(["init"])).toMatchObject({ code: 1, err: expect.stringContaining("not valid JSON") });
  expect(w.read(".keiyaku/settings.json")).toBe("{ oops");
});

test("it works outside git and in an empty repository, and enables nothing untried", async () => {
  const w = world(null);
  w.write({ "go.mod": "module a\n" });
  expect((await w.keiyaku(["init"])).out).toMatch(/not a git repository.*`go test .*not enabled.*Found no agent/s);
  w.git(["init", "-q"]);
  expect((await w.ok(["init"])).trials).toMatchObject([
    { verdict: "untried", summary: expect.stringContaining("no commit") },
  ]);
  expect([settingsOf(w), existsSync(join(w.root, ".keiyaku/akumas"))]).toEqual([{}, false]);
});

const manifest = { scripts: { test: "x" } };

test.each([
  [{ "package.json": manifest, "pnpm-lock.yaml": "" }, ["pnpm test"]],
  [{ "package.json": { ...manifest, packageManager: "yarn@4.0.0" }, "package-lock.json": "" }, ["yarn test"]],
  [{ "package.json": manifest, "bun.lock": "", "Cargo.toml": "" }, ["bun run test", "cargo test --workspace"]],
  [{ "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, []],
  [{ "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" }, ["uv run --no-sync pytest"]],
  [{ "pom.xml": "", mvnw: "" }, ["./mvnw -B test"]],
  [{ "build.gradle.kts": "" }, ["gradle --no-daemon test"]],
  [{ Makefile: Buffer.from("# caf\xe9\r\ntest := 1\r\nlint check: all\r\n", "latin1") }, ["make check"]],
])("the test command of %j", (files, commands) => {
  const w = world(null);
  w.write(files);
  expect(detect(w.root).map(({ recipes }) => recipes[0].test)).toEqual(commands);
});
