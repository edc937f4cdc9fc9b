import { existsSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { world } from "./support/world.js";

const at = (name) => `.keiyaku/debts/${name}.md`;
const front = (...lines) => `---\n${lines.join("\n")}\n---\n`;
const ids = ({ rows }) => rows.map(({ id }) => id);

test("debts are added, wait on each other and are closed, with no git", async () => {
  const { ok, keiyaku, read } = world(null);
  const first = await ok(["debt", "add", "Retry: uploads", "--priority", "P3", "--effort", "2", "--kind", "Fix"]);
  expect(first.id).toMatch(/^debt\/retry-uploads-[0-9a-f]{4}$/);
  const args = ["debt", "add", "Ship", "--needs", first.id.slice(-4), "--priority", "0", "--namespace", "web"];
  const second = await ok([...args, "--body", "-"], { input: "Why.\n" });
  expect(read(at(second.id.slice(5)))).toBe(
    `${front(
      `id: ${second.id}\ntitle: Ship\nstate: open\npriority: 0\nneeds: [${first.id}]\nparent: null`,
      `supersedes: []\nrelates: []\nnote: ""\ncreatedAt: ${second.createdAt}\nupdatedAt: ${second.createdAt}`,
    )}Why.\n`,
  );
  expect((await keiyaku(["debt", "ls"])).out).toBe(
    `· ${second.id} · blocked · P0 · Ship · needs ${first.id}\n○ ${first.id} · ready · P3 · Retry: uploads\n`,
  );
  expect(ids(await ok(["debt", "ready"]))).toEqual([first.id]);
  expect((await keiyaku(["debt", "next"])).out).toContain(
    "score 12: priority +12, unblock +3, quick win +2, impact +2, risk -3, effort -4; a P0 debt waits on it",
  );
  expect(await ok(["debt", "show", "retry"])).toMatchObject({ kind: "fix", effort: 2, blocks: [second.id] });
  expect(await ok(["debt", "done", "retry"])).toMatchObject({ changed: true, unblocked: [second.id] });
  expect(await ok(["debt", "done", "retry"])).toMatchObject({ changed: false, unblocked: [] });
  expect(ids(await ok(["debt", "ls", "--closed"]))).toEqual([first.id]);
  expect(await ok(["debt", "ls", "--all", "--limit", "1"])).toMatchObject({ rows: [{ id: second.id }], total: 2 });
});

test("reading an empty ledger creates nothing, and next exits 1", async () => {
  const { keiyaku, root } = world(null);
  expect(await keiyaku(["debt", "next"])).toMatchObject({ code: 1, out: "No debt is open.\n" });
  expect(readdirSync(root)).toEqual([]);
});

test("regions and checks become body sections whose fences outlast their content", async () => {
  const { ok } = world(null);
  const terms = ["--region", "src/**", "!src/x", "--check", "grep '```' a", "--check", "true"];
  expect((await ok(["debt", "add", "T", "--body", "Why.", ...terms])).body).toBe(
    "Why.\n\n## Region\n\n```\nsrc/**\n!src/x\n```\n\n## Verification\n\n````bash\ngrep '```' a\n````\n\n```bash\ntrue\n```",
  );
});

test.each([
  [["T", "--priority", "4"], 2, "--priority must be from 0"],
  [[" "], 2, "needs a title"],
  [["T", "--needs", "nothing"], 1, 'No debt matches "nothing"'],
  [["T", "--namespace", "../out"], 2, "is no namespace"],
  [["T", "--region", "src\\a"], 1, "separate folders with /"],
  [["T", "--body", "## region\n\na", "--region", "b"], 2, "has a Region section already"],
  [["T", "--body", "```\nopen", "--check", "true"], 2, "would hide the Verification section"],
])("debt add %j is refused and writes no debt", async (args, code, message) => {
  const { keiyaku, root } = world(null);
  expect(await keiyaku(["debt", "add", ...args])).toMatchObject({ code, err: expect.stringContaining(message) });
  expect(existsSync(join(root, ".keiyaku/debts"))).toBe(false);
});

test("a broken file is named with its line and keeps blocking, while the rest works", async () => {
  const { ok, keiyaku, write } = world(null);
  write({
    [at("bad")]: front("title: Bad", "priority: high"),
    [at("bytes")]: Buffer.from([0xff, 0xfe, 0x41, 0]),
    [at("waits")]: front("needs: [bad, debt/gone]"),
    [at("loop-a")]: front("needs: loop-b"),
    [at("loop-b")]: front("needs: [loop-a, plain]"),
    [at("plain")]: "# Just a heading\n",
    [at(".draft")]: "",
  });
  const { out } = await keiyaku(["debt", "ls"]);
  expect(out).toContain('✗ .keiyaku/debts/bad.md:3: priority must be from 0, the most urgent, to 3, not "high".');
  expect(out).toContain("bytes.md is not UTF-8");
  expect(out).toContain("needs debt/bad (broken), debt/gone (missing)");
  expect(await ok(["debt", "ready"])).toMatchObject({ rows: [{ title: "Just a heading" }], total: 1 });
  expect(await ok(["debt", "next"])).toMatchObject({ id: "debt/plain", terms: { unblock: 6 } });
  for (const verb of ["show", "done"]) {
    expect((await keiyaku(["debt", verb, "bad", "--json"])).json.error.code).toBe("broken-debt");
  }
});

test("closing keeps everything else in the file, and a link stays a link", async () => {
  const { ok, keiyaku, write, read, root } = world(null);
  const text = "---\r\n# Mine\r\nowner: 007\r\nState:   Open # for now\r\n---\r\n\r\nBody  \r\n";
  write({ "notes/a.md": text, [at("dropped")]: front("state: drop") });
  symlinkSync(join(root, "notes/a.md"), join(root, at("a")));
  await ok(["debt", "done", "a"]);
  expect(read("notes/a.md").replace(/updatedAt: .*\r\n/, "")).toBe(text.replace("  Open", "done"));
  expect(lstatSync(join(root, at("a"))).isSymbolicLink()).toBe(true);
  expect((await keiyaku(["debt", "done", "dropped"])).err).toContain("closed already, as drop");
});

test("the index sees an edit that keeps size and time, and can be damaged", async () => {
  const { ok, write, root } = world();
  const file = join(root, at("a"));
  const index = () =>
    join(
      root,
      ".git/keiyaku",
      readdirSync(join(root, ".git/keiyaku")).find((name) => /^debts/.test(name)),
    );
  const titles = async () => (await ok(["debt", "ls"])).rows.map(({ title }) => title);
  write({ [at("a")]: front("title: One"), [at("b")]: "" });
  utimesSync(file, 1000, 1000);
  await sleep(50);
  expect(await titles()).toEqual(["One", "b"]);
  write({ [at("a")]: front("title: Two"), [at("b")]: null });
  utimesSync(file, 1000, 1000);
  expect(await titles()).toEqual(["Two"]);
  write({ [index()]: "Not a database. ".repeat(20) });
  expect(await titles()).toEqual(["Two"]);
  expect(statSync(index()).size).toBeGreaterThan(4096);
});

test("writers at the same moment lose nothing", async () => {
  const { ok, write } = world(null);
  write({ [at("shared")]: "" });
  const adds = Array.from({ length: 4 }, () => ok(["debt", "add", "Same title", "--needs", "shared"]));
  const closes = await Promise.all(Array.from({ length: 3 }, () => ok(["debt", "done", "shared"])));
  const added = (await Promise.all(adds)).map(({ id }) => id);
  expect(closes.filter(({ changed }) => changed)).toHaveLength(1);
  expect(ids(await ok(["debt", "ready"]))).toEqual(added.sort());
});
