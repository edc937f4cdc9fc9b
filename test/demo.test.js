import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "./support/world.js";

test("the demo lands real fixes with no git identity, and touches nothing of the user's", async () => {
  const w = world(null);
  w.write({ ".gitconfig": "[commit]\ngpgSign = true\n" }, w.home);
  const { code, out, err } = await w.keiyaku(["demo"], {
    env: { TMPDIR: w.base, KEIYAKU_HOME: join(w.home, "mine") },
  });
  expect(code, out + err).toBe(0);
  expect(err).toContain("scripts, not models");
  expect(err).toMatch(/✗ debt\/print-both.*test\/format\.test\.js/);
  expect(err).toMatch(/✗ debt\/take-a-discount.*all tests pass/);
  expect(out).toMatch(/Landed 5 debts.*strong, attempt 3.*waits for a review.*keiyaku status.*Start the till/s);
  expect([readdirSync(`${w.home}/mine`), readdirSync(w.root)]).toEqual([["compiled"], []]);

  const [, folder, home] = /cd (\S+) && export KEIYAKU_HOME=(\S+)/.exec(out);
  expect(w.git(["diff", "--name-only", "HEAD~5", "--", "test"], folder)).toBe("");
  expect(execFileSync(process.execPath, ["--test"], { cwd: folder, env: w.env }).toString()).toMatch(/pass 5/);
  const ledger = await w.ok(["debt", "ls"], { cwd: folder, env: { KEIYAKU_HOME: home } });
  expect(ledger.rows).toMatchObject([{ title: "Say how to run the tests" }]);
});
