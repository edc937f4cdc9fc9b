import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "./support/mcp.js";
import { until, world } from "./support/world.js";

const terms = (check, file = "a.txt") =>
  `# Add ${file}\n\n## Objective\nIt exists.\n\n## Region\n${file}\n\n## Verification\n\`\`\`sh\n${check}\n\`\`\`\n`;
const PLUGIN = { ".codex-plugin/plugin.json": { name: "keiyaku" } };

test("the tool list is small and portable, and says which tools read or destroy", async () => {
  const w = world();
  w.write(PLUGIN, w.home);
  const tools = await (await connect(w, { cwd: w.home })).tools();
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(16_000);
  const named = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
  expect(Object.keys(named)).toEqual(expect.arrayContaining(["run", "plan", "report", "call", "debt_add", "review"]));
  expect(named.demo ?? named.install ?? named.mcp).toBeUndefined();
  expect(named.status.annotations).toEqual({ readOnlyHint: true });
  expect(named.kill.annotations).toEqual({ destructiveHint: true });
  expect(named.bind.annotations).toEqual({ destructiveHint: false });
  for (const field of tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties))) {
    expect(["type", "description", "enum", "items"]).toEqual(expect.arrayContaining(Object.keys(field)));
    expect((field.items ?? field).type).toMatch(/^(string|number|integer|boolean)$/);
  }
});

test("a debt goes all the way to landed", async () => {
  const w = world();
  const { ok } = await connect(w);
  const debt = await ok("debt_add", { title: "Add a", priority: 1, region: ["a.txt"], check: ["test -f a.txt"] });
  const { id: contract, worktree } = await ok("bind", { debt: debt.id, target: null });
  w.commit({ "a.txt": "a\n" }, worktree);
  await ok("deliver", { contract });
  await ok("verify", { contracts: [contract] });
  const { seen } = await ok("diff", { contract });
  await ok("review", { contract, satisfied: true, summary: "Right", seen });
  expect((await ok("status", { id: contract })).state).toBe("landed");
  expect(w.read("a.txt")).toBe("a\n");
  expect((await ok("debt_ls", {})).total).toBe(0);
});

test("refusals and unmet results are tool errors", async () => {
  const w = world();
  const { call, ok } = await connect(w);
  expect(await call("debt_add", { titel: "x" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("Did you mean"),
  });
  expect((await call("debt_next", {})).isError).toBe(true);
  const { id, worktree } = await ok("bind", { document: terms("printf '\\033[31mbad'; false") });
  w.commit({ "a.txt": "a\n" }, worktree);
  const failed = await call("verify", { contracts: [id] });
  expect(failed.isError).toBe(true);
  expect(failed.text).toContain("bad");
  expect(failed.text).not.toContain("\x1b");
  const outside = await call("bind", { document: terms("true"), folder: w.bin });
  expect(outside.text).toContain("→ git init");
  expect(outside.data.error.code).toBe("not-a-repository");
  await expect(call("demo", {})).rejects.toThrow("There is no tool demo");
});

test("an agent gets the text alone, and a worker fewer tools", async () => {
  const w = world();
  const { call, tools } = await connect(w, { name: "claude-code", env: { KEIYAKU_WORKER: "check" } });
  expect(await call("status", {})).toEqual({ text: (await w.keiyaku(["status"])).out.trimEnd(), isError: false });
  const names = (await tools()).map(({ name }) => name);
  expect(names).toContain("status");
  expect(names).not.toContain("review");
  expect((await call("review", { satisfied: true })).text).toContain("cannot review");
});

test("a plugin's folder is never the project", async () => {
  const w = world();
  const cwd = join(w.base, "plugin");
  w.write(PLUGIN, cwd);
  const bare = await connect(w, { cwd });
  expect((await bare.tools())[0].inputSchema.required).toEqual(["folder"]);
  for (const folder of [undefined, ".", cwd]) {
    expect((await bare.call("debt_add", { title: "Lost", folder })).isError).toBe(true);
  }
  await bare.ok("debt_add", { title: "By folder", folder: w.root });
  expect(existsSync(join(cwd, ".keiyaku"))).toBe(false);

  const roots = [w.root];
  const rooted = await connect(w, { cwd, roots });
  expect((await rooted.ok("debt_ls", {})).total).toBe(1);
  roots[0] = w.bin;
  await rooted.client.sendRootsListChanged();
  expect((await rooted.ok("debt_ls", {})).total).toBe(0);
});

test("concurrent calls all take effect", async () => {
  const { ok } = await connect(world());
  const files = ["a", "b", "c", "d"];
  await Promise.all(
    files.flatMap((file) => [ok("debt_add", { title: file }), ok("bind", { document: terms("true", file) })]),
  );
  expect(await ok("status", {})).toMatchObject({ contracts: { total: 4 }, debts: { total: 4 } });
});

function isRunning(word) {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${word}\0`;
    } catch {
      return false;
    }
  });
}

test.each(["cancels", "goes"])("a long check reports progress, and ends when the client %s", async (how) => {
  const w = world();
  const { client, call, ok } = await connect(w);
  const seconds = `100.${process.pid}${how.length}`;
  const { id, worktree } = await ok("bind", { document: terms(`sleep ${seconds}`) });
  w.commit({ "a.txt": "a\n" }, worktree);
  const [controller, updates] = [new AbortController(), []];
  const options = { signal: controller.signal, onprogress: (update) => updates.push(update) };
  const ended = expect(call("verify", { contracts: [id] }, options)).rejects.toThrow();
  await until(() => isRunning(seconds) && updates.length > 0);
  expect((await ok("status", {})).contracts.total).toBe(1);
  if (how === "cancels") controller.abort();
  else await client.close();
  await ended;
  await until(() => !isRunning(seconds), 10_000);
});

test("an unchanged board costs no git process, and a change shows in the next call", async () => {
  const w = world();
  w.write({ git: `#!/bin/sh\necho >> "${w.home}/git.log"\nexec /usr/bin/git "$@"\n` }, w.bin);
  const { ok } = await connect(w);
  const contracts = [];
  for (const file of ["a.txt", "b.txt"]) {
    const contract = await ok("bind", { document: terms("true", file) });
    w.commit({ [file]: "one\n" }, contract.worktree);
    await ok("verify", { contracts: [contract.id] });
    contracts.push(contract);
  }
  await ok("deliver", { contract: contracts[0].id });
  const isFree = async () => {
    const before = w.read("git.log", w.home);
    await ok("status", {});
    return w.read("git.log", w.home) === before;
  };
  const start = w.git(["rev-parse", "main"]);
  const changes = [
    () => w.commit({ "b.txt": "two\n" }, contracts[1].worktree),
    () => w.commit({ "a.txt": "clash\n" }) && w.git(["pack-refs", "--all"]),
    () => w.git(["reset", "-q", "--hard", start]) + w.git(["pack-refs", "--all"]),
    () => w.ok(["debt", "add", "Another"]),
    () => w.ok(["abandon", contracts[1].id]),
  ];
  for (const change of changes) {
    await until(isFree);
    const before = await ok("status", {});
    await change();
    const after = await ok("status", {});
    expect(after).not.toEqual(before);
    expect(after).toEqual(await w.ok(["status"]));
  }
});
