import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { deal, delivered, statuses, terms } from "./support/deal.js";
import { world } from "./support/world.js";

const SETTINGS = ".keiyaku/settings.json";
const refusal = async (w, args, options) => (await w.keiyaku([...args, "--json"], options)).json.error;

test("amend takes operations or a document, stales the review and judges the delivery again", async () => {
  const w = world();
  const { id, worktree } = await delivered(w, "Add a", { region: ["a"], checks: ["true"], files: { a: "1\n" } });
  await w.ok(["review", id, "--satisfied"]);
  const amended = await w.ok(["amend", "-"], { cwd: worktree, input: "## Add: Rewrites\nx\n## Add: Rewrites\ny\n" });
  expect([amended.changed, statuses(amended)]).toEqual([["terms"], ["missing", "stale"]]);
  expect((await w.ok(["show", id])).rewrites).toEqual(["x", "y"]);
  const narrowed = await w.keiyaku(["amend", id, "-"], { input: "## Replace: Region\nb\n" });
  expect([narrowed.code, narrowed.out]).toEqual([1, expect.stringContaining("outside the Region")]);
  w.write({ "new.md": terms("Add the a") }, w.base);
  const landed = await w.ok(["amend", join(w.base, "new.md"), "--gates", ""], { cwd: worktree });
  expect(landed).toMatchObject({ state: "landed", title: "Add the a" });
  expect([(await w.ok(["ls"])).total, (await w.ok(["ls", "--all"])).total]).toEqual([0, 1]);
  expect((await w.ok(["diff", id])).rows).toMatchObject([{ path: "a", status: "added", added: 1 }]);
});

test("prerequisites cannot loop, and clearing them lands", async () => {
  const w = world();
  const first = await deal(w, "First");
  const second = await delivered(w, "Second", { files: { b: "b" }, flags: ["--gates", "", "--after", first.id] });
  expect((await refusal(w, ["amend", first.id, "--after", second.id])).code).toBe("cycle");
  expect((await w.ok(["amend", second.id, "--clear-after"])).state).toBe("landed");
});

test("custom gates of any name hold a landing, and a verdict can name what it saw", async () => {
  const w = world({ [SETTINGS]: { gates: { odd: { gates: ["constructor", "__proto__"] } } } });
  const { id, worktree } = await deal(w, "Odd", { files: { a: "1\n" }, flags: ["--gates", "odd"] });
  const early = await w.ok(["diff", id]);
  w.write({ a: "2\n" }, worktree);
  expect((await refusal(w, ["attest", id, "constructor", "--satisfied", "--seen", early.seen])).code).toBe("moved");
  const { seen } = await w.ok(["diff", id]);
  await w.ok(["attest", "constructor", "--satisfied", "--seen", seen], { cwd: worktree });
  expect(statuses(await w.ok(["deliver", id, "--include-dirty"]))).toEqual(["satisfied", "missing"]);
  expect((await w.ok(["attest", id, "__proto__", "--satisfied"])).state).toBe("landed");
});

test("no attribute, setting or control character hides a change, and pages add up", async () => {
  const w = world({ ".gitattributes": "* -diff\n*.t diff=mute\n" });
  w.git(["config", "diff.mute.textconv", "true"]);
  const image = Buffer.alloc(500, "\0\xff", "latin1");
  const files = { "a.t": "one\n", b: "//\0\x1b]0;two\n", image, z: "line\n".repeat(60) };
  const { id } = await deal(w, "Hide", { files });
  const { out } = await w.keiyaku(["diff", id]);
  for (const text of ["+one", "]0;two", "image · binary", "z · +60 -0"]) expect(out).toContain(text);
  const head = await w.ok(["diff", id, "--limit", "400"]);
  const tail = await w.ok(["diff", id, "--offset", String(head.next)]);
  expect(out).toContain(head.patch + tail.patch);
});

test("reconcile retries hooks, remakes a worktree and retries a held landing", async () => {
  const w = world({ a: "0\n" });
  const hook = (name) => [{ name, argv: ["test", "-f", join(w.root, name)] }];
  w.commit({ [SETTINGS]: { worktree: { create: hook("up"), destroy: hook("down") } } });
  const { id, worktree } = (await w.keiyaku(["bind", "-", "--gates", "", "--json"], { input: terms("Lag") })).json;
  expect((await w.keiyaku(["reconcile"])).code).toBe(1);
  w.write({ up: "" });
  const head = w.commit({ a: "1\n" }, worktree);
  rmSync(worktree, { recursive: true });
  expect((await w.keiyaku(["reconcile", id])).out).toContain(
    `remade its worktree at ${head.slice(0, 8)}, ran its setup`,
  );
  w.write({ a: "mine\n" });
  expect((await w.keiyaku(["deliver", id])).code).toBe(1);
  w.git(["checkout", "a"]);
  expect((await w.keiyaku(["reconcile", "--json"])).json.rows).toMatchObject([
    { state: "landed", lag: expect.any(String) },
  ]);
  w.write({ down: "" });
  expect((await w.ok(["reconcile"])).rows[0].did).toEqual(["removed its worktree"]);
  expect([existsSync(worktree), w.read("a")]).toEqual([false, "1\n"]);
  expect((await w.keiyaku(["reconcile"])).out).toBe("Nothing to repair.\n");
});

test("reconcile keeps the files of a worktree that git has forgotten", async () => {
  const w = world();
  const { worktree } = await deal(w, "Forgotten");
  w.write({ draft: "mine" }, worktree);
  rmSync(join(w.root, ".git/worktrees", basename(worktree)), { recursive: true });
  const aside = (await w.ok(["reconcile"])).rows[0].did[0].split(" ").at(-1);
  expect([dirname(aside), w.read("draft", aside)]).toEqual([dirname(worktree), "mine"]);
});

test("verify runs a check again and reuses an identical admission", async () => {
  const w = world();
  const { id } = await deal(w, "Twice", { checks: ["true"], files: { a: "1" } });
  expect((await w.ok(["verify", id])).executed).toMatchObject([{ verdict: "passed", admission: "new" }]);
  expect(await w.ok(["verify", id])).toMatchObject({ runs: 1, executed: [{ admission: "reused" }] });
});

test("a project check with a reserved name is refused, not skipped", async () => {
  const w = world({ [SETTINGS]: { checks: { prototype: { run: "false" } } } });
  expect((await refusal(w, ["bind", "-"], { input: terms("Any") })).message).toContain("checks.prototype");
});

test("diff puts judging files first, and new Rewrites lift the call for review", async () => {
  const w = world({ a: "0\n", "test/a.test.js": "// old\n" });
  const files = { a: "1\n", "test/a.test.js": "// new\n" };
  const { id } = await deal(w, "Retest", { checks: ["true"], files, flags: ["--gates", "verified"] });
  expect((await w.ok(["diff", id])).rows).toMatchObject([{ path: "test/a.test.js", judging: true }, { path: "a" }]);
  expect((await w.ok(["deliver", id])).gates).toEqual(["reviewed", "verified"]);
  expect((await w.ok(["amend", id, "-"], { input: "## Add: Rewrites\ntest/\n" })).gates).toEqual(["verified"]);
});
