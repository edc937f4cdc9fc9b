import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approve, everyCrash } from "./support/crash.js";
import { deal, delivered, terms } from "./support/deal.js";
import { world } from "./support/world.js";

const START = { a: "old\n", gone: "old\n", notes: "old\n" };
const WORK = { a: "new\n", gone: null, "dir/added": "new\n" };
const SLOW = 400_000;

function userEdits(w, commits) {
  w.write({ notes: "mine\n" });
  if (commits) w.git(["commit", "-qam", "Mine"]);
}

function expectLanded(w, commits, more = []) {
  const files = ["a", ...more, "dir/added", "notes"];
  expect(w.git(["ls-tree", "-r", "--name-only", "main"]).split("\n")).toEqual(files);
  expect(w.git(["status", "--porcelain", "--", ":!.keiyaku"])).toBe(commits ? "" : " M notes");
  expect([w.read("a"), w.read("notes")]).toEqual(["new\n", "mine\n"]);
  // A second commit to the file would be a reversal or a double landing.
  expect(w.git(["rev-list", "--count", "main", "--", "a"])).toBe("2");
  expect(w.git(["worktree", "list"])).not.toMatch(/worktrees\//);
}

test(
  "a killed bind frees its debt and leaves no worktree",
  async () => {
    const w = world(START);
    const debt = await w.ok(["debt", "add", "Change a"]);
    w.write({ "terms.md": terms("Change a") }, w.base);
    const bind = ["bind", join(w.base, "terms.md"), "--debt", debt.id];
    const crashes = await everyCrash(w, bind, async ({ commits }) => {
      userEdits(w, commits);
      const { worktree } = await w.ok(bind);
      expect([w.read("a", worktree), w.read("notes")]).toEqual(["old\n", "mine\n"]);
      expect(readdirSync(join(worktree, ".."))).toHaveLength(1);
    });
    expect(crashes).toBeGreaterThanOrEqual(4);
  },
  SLOW,
);

test(
  "a killed deliver, with its landing, succeeds when repeated",
  async () => {
    const w = world(START);
    const { id, worktree } = await deal(w, "Change", { flags: ["--gates", ""] });
    w.write(WORK, worktree);
    const deliver = ["deliver", id, "--include-dirty"];
    const crashes = await everyCrash(w, deliver, async ({ commits }) => {
      userEdits(w, commits);
      expect((await w.ok(deliver)).state).toBe("landed");
      expectLanded(w, commits);
    });
    expect(crashes).toBeGreaterThan(16);
  },
  SLOW,
);

test(
  "a killed review lands and settles its debt, and status tells the truth meanwhile",
  async () => {
    const w = world(START);
    const debt = await w.ok(["debt", "add", "Change a"]);
    const { id } = await delivered(w, "Change", { files: WORK, flags: ["--debt", debt.id] });
    const file = `.keiyaku/debts/${debt.id.slice("debt/".length)}.md`;
    const crashes = await everyCrash(w, approve(id), async ({ commits }) => {
      const { out } = await w.keiyaku(["status", id]);
      if (out.includes("landed on")) expect(w.git(["show", "main:a"])).toBe("new");
      expect(out).toContain(out.includes("review · missing") ? "→ keiyaku review" : "→ keiyaku reconcile");
      userEdits(w, commits);
      expect((await w.ok(approve(id))).state).toBe("landed");
      expectLanded(w, commits);
      expect(w.read(file)).toContain("state: done");
    });
    expect(crashes).toBeGreaterThan(12);
  },
  SLOW,
);

test(
  "a killed verify succeeds when repeated",
  async () => {
    const w = world(START);
    const { id } = await deal(w, "Change", { files: WORK, checks: ["grep -q new a"] });
    const crashes = await everyCrash(w, ["verify", id], async ({ commits }) => {
      userEdits(w, commits);
      expect((await w.ok(["verify", id])).requirements[0].status).toBe("satisfied");
      expect([w.git(["show", "main:a"]), w.read("notes")]).toEqual(["old", "mine\n"]);
    });
    expect(crashes).toBeGreaterThan(8);
  },
  SLOW,
);

test(
  "a killed train lands each member once",
  async () => {
    const w = world(START);
    const options = { checks: ["test -f notes"], flags: ["--gates", "verified"] };
    await delivered(w, "First", { ...options, files: WORK });
    await delivered(w, "Second", { ...options, files: { b: "new\n" } });
    const crashes = await everyCrash(w, ["verify", "--all"], async ({ commits }) => {
      userEdits(w, commits);
      await w.ok(["verify", "--all"]);
      expectLanded(w, commits, ["b"]);
    });
    expect(crashes).toBeGreaterThan(20);
  },
  SLOW,
);

test(
  "a killed abandon keeps all the work",
  async () => {
    const w = world(START);
    const { id, worktree } = await deal(w, "Give up", { files: WORK });
    w.write({ draft: "draft\n" }, worktree);
    const crashes = await everyCrash(w, ["abandon", id], async ({ commits }) => {
      userEdits(w, commits);
      w.write({ later: "later\n" }, worktree);
      const { kept } = await w.ok(["abandon", id]);
      expect(w.git(["ls-tree", "--name-only", kept])).toBe("a\ndir\ndraft\nlater\nnotes");
      expect([existsSync(worktree), w.read("a")]).toEqual([false, "old\n"]);
    });
    expect(crashes).toBeGreaterThan(6);
  },
  SLOW,
);
