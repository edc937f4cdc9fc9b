import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeFiles } from "../src/cluster/worktree-files.ts";
import { world } from "./support/world.js";

function sample() {
  const w = world({ a: "a\n", b: "b\n" });
  const folder = join(w.base, "site");
  w.git(["worktree", "add", "-q", "--detach", folder]);
  const env = { PATH: process.env.PATH, HOME: w.home };
  const gitDir = join(w.root, ".git");
  const repo = { root: w.root, gitDir, state: join(gitDir, "keiyaku"), env };
  const pipe = (args, input) => execFileSync("git", args, { cwd: w.root, env, input, encoding: "utf8" }).trim();
  const sent = w.git(["rev-parse", "HEAD"]);
  const take = (tree) =>
    takeFiles(repo, folder, { sent, returned: w.git(["commit-tree", "-m", "Work", tree]), aside: "refs/aside" });
  return { w, folder, pipe, take, blob: pipe(["hash-object", "-w", "--stdin"], "new\n") };
}

test("returned files join the edits that a person made meanwhile", async () => {
  const { w, folder, pipe, take, blob } = sample();
  w.write({ mine: "mine\n" }, folder);
  expect(await take(pipe(["mktree"], `100644 blob ${blob}\ta\n`))).toBe(false);
  expect([w.read("a", folder), w.read("mine", folder), existsSync(join(folder, "b"))]).toEqual([
    "new\n",
    "mine\n",
    false,
  ]);
});

test.each([".git", ".GIT", "git~1", ".."])("a returned tree with the folder %s changes nothing", async (name) => {
  const { w, folder, pipe, take, blob } = sample();
  const inner = pipe(["mktree"], `100644 blob ${blob}\tplanted\n`);
  await expect(take(pipe(["mktree"], `040000 tree ${inner}\t${name}\n`))).rejects.toThrow(/invalid path/);
  expect([w.read("a", folder), existsSync(join(folder, name, "planted"))]).toEqual(["a\n", false]);
});
