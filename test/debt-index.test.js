import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { debtFiles } from "../src/debts/files.ts";
import { readLedger } from "../src/debts/ledger.ts";
import { locate } from "../src/store/project.ts";
import { world } from "./support/world.js";

const path = (name) => `.keiyaku/debts/${name}.md`;
const debt = (title) => `---\ntitle: ${title}\n---\n`;
const projectOf = (w) => locate({ cwd: w.root, env: w.env, signal: new AbortController().signal });
const titles = async (w) => new Map([...(await readLedger(projectOf(w))).debts].map(([id, one]) => [id, one.title]));

test("an edit, a removal and a new file show at once in an index of several pages", async () => {
  const w = world(null);
  w.write(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [path(n), debt("old")])));
  // Files that are only a tick old are not indexed.
  await sleep(50);
  const expected = await titles(w);
  expect(expected.size).toBe(600);
  w.write({ [path(0)]: debt("new"), [path(599)]: debt("new"), [path(300)]: null, [path("a/b")]: debt("new") });
  for (const name of [0, 599, "a/b"]) expected.set(`debt/${name}`, "new");
  expected.delete("debt/300");
  expect(await titles(w)).toEqual(expected);
});

test("a folder or a pipe with a Markdown name is no debt", async () => {
  const w = world(null);
  w.write({ [path("a")]: debt("A"), [path("readme.md/b")]: debt("B") });
  execFileSync("mkfifo", [join(w.root, path("pipe"))]);
  await sleep(50);
  for (const _ of ["cold", "warm"]) {
    const { files, debts, broken } = await readLedger(projectOf(w));
    expect([[...debts.keys()].sort(), broken]).toEqual([["debt/a", "debt/readme.md/b"], []]);
    expect(files).toEqual(debtFiles(projectOf(w)));
  }
});
