import { existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { taskAsDebt } from "../src/debts/task-text.ts";
import { world } from "./support/world.js";

const board = (kind, folder, [working, waiting] = ["in_progress", "on_hold"]) => ({
  [`.keiyaku/${folder}/base.md`]: `---\nid: ${kind}/base\nstate: ${working} # task/x\nnote: after task/old, on_hold\ncreatedBy: aku/w/1\nupdatedAt: 2026-08-05T11:03:17.898Z\n---\nid: task/base`,
  [`.keiyaku/${folder}/task/修复.md`]: `\ufeff---\r\nID: "${kind}/task/修复"\r\nState: ${waiting}\r\nneeds:\r\n  - ${kind}/base\r\nparent: '${kind}/base'\r\nrelates: [${kind}/gone, ${kind}/old]\r\n---\r\n`,
  [`.keiyaku/${folder}/old.md`]: `---\nstate: drop\nsupersedes: ${kind}/base, ${kind}/task/修复\n---\n`,
  [`.keiyaku/${folder}/.hidden/a.md`]: "---\nid: task/a",
  [`.keiyaku/${folder}/notes.txt`]: "id: task/base",
});
const TASKS = board("task", "tasks");
const MIGRATED = { ...board("debt", "debts", ["open", "open"]), ...board("task", "tasks.pre-debt") };
const holds = (w, files) => expect(Object.fromEntries(Object.keys(files).map((f) => [f, w.read(f)]))).toEqual(files);
const folders = (w) => readdirSync(join(w.root, ".keiyaku")).sort();
const refused = async (w, args, why) =>
  expect(await w.keiyaku(["debt", ...args])).toMatchObject({ code: 1, err: expect.stringContaining(why) });

test("refuses reads and writes until the board is migrated, then changes only prefixes and progress", async () => {
  const w = world(TASKS);
  const verbs = [["ls"], ["ready"], ["next"], ["show", "base"], ["add", "New"], ["done", "base"], ["accept", "base"]];
  await Promise.all(verbs.map((args) => refused(w, args, "keiyaku debt migrate")));
  expect(await w.ok(["debt", "migrate"])).toMatchObject({ debts: 3, reopened: ["debt/base", "debt/task/修复"] });
  holds(w, MIGRATED);
  expect(folders(w)).toEqual(["debts", "tasks.pre-debt"]);
  expect(await w.ok(["debt", "show", "task/修复"])).toMatchObject({ status: "blocked", needs: ["debt/base"] });
  await refused(w, ["migrate"], "no task board");
});

test.each([
  [".keiyaku/debts/mine.md", ".keiyaku/debts exists"],
  [".keiyaku/tasks.pre-debt/mine.md", ".keiyaku/tasks.pre-debt exists"],
  [".keiyaku/tasks/mine.md", ".keiyaku/tasks/mine.md:2: state must be"],
])("changes nothing when %s is in the way", async (file, why) => {
  const files = { ...TASKS, [file]: "---\nstate: odd\n---\n" };
  const w = world(files);
  const before = folders(w);
  await refused(w, ["migrate"], why);
  holds(w, files);
  expect(folders(w)).toEqual(before);
});

test.each([
  ["writeFileSync", "old.md"],
  ["renameSync", "tasks.pre-debt"],
  ["renameSync", "debts"],
])("killed before %s of %s, it never reads as empty and finishes when run again", async (call, ending) => {
  const w = world(TASKS);
  const kill = `const fs = require("fs"), real = fs.${call};
    fs.${call} = (...a) => a.some((p) => String(p).endsWith("/${ending}")) ? process.kill(process.pid, 9) : real(...a);`;
  w.write({ "kill.cjs": kill }, w.base);
  const env = { NODE_OPTIONS: `--require ${join(w.base, "kill.cjs")}` };
  expect((await w.keiyaku(["debt", "migrate"], { env })).code).toBe("SIGKILL");
  await refused(w, ["add", "New"], "keiyaku debt migrate");
  expect((await w.keiyaku(["debt", "migrate"])).out).toContain("3 tasks migrated");
  holds(w, MIGRATED);
  expect(folders(w)).toEqual(["debts", "tasks.pre-debt"]);
});

test("a lone backup is refused until it is restored", async () => {
  const w = world(board("task", "tasks.pre-debt"));
  for (const verb of ["ls", "migrate"]) await refused(w, [verb], "Rename it to .keiyaku/tasks");
  expect(existsSync(join(w.root, ".keiyaku/debts"))).toBe(false);
  renameSync(join(w.root, ".keiyaku/tasks.pre-debt"), join(w.root, ".keiyaku/tasks"));
  await w.ok(["debt", "migrate"]);
  holds(w, MIGRATED);
});

test("in any YAML style, the result is the same document written with debt ids", async () => {
  const name = fc.stringMatching(/^(task\/)?[a-z修复-]{1,20}$/);
  const style = fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL", "BLOCK_FOLDED");
  const property = fc.asyncProperty(name, fc.array(name), fc.string(), style, async (id, needs, note, type) => {
    const text = (kind) => {
      const front = { id: `${kind}/${id}`, title: "task/t", needs: needs.map((one) => `${kind}/${one}`), note };
      return `---\n${stringify(front, { defaultStringType: type, defaultKeyType: "PLAIN" })}---\ntask/${id}`;
    };
    expect((await taskAsDebt(text("task"), "a.md")).text).toBe(text("debt"));
  });
  await fc.assert(property, { seed: 1 });
});
