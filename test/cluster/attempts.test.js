import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../support/world.js";
import { awaiting, rig } from "./rig.js";

let w;
beforeAll(async () => {
  w = await rig({ machines: 1 });
});
afterAll(() => w?.end());

const spend = (tokens) => `echo "$KEIYAKU_REPORT" '{"inputTokens":${tokens}}' >&2`;
const currentCall = async () => w.ok(["history", /aku\/[\w/-]+/.exec((await w.keiyaku(["status"])).out)[0]]);

test("a killed supervisor's turn is taken up, charged once, and joined with a person's edit", async () => {
  const hand = `${spend(70)}; echo early; touch $shared/began; ${awaiting("go")}; ${spend(5)}; echo new > $f`;
  const running = w.run(w.add("adopted", { hand }), "--worker", "hand", "--attempts", "1");
  await w.marked("began");
  const call = await until(async () => {
    const call = await currentCall();
    return call.usage.inputTokens === 70 && call.rows.some(({ text }) => text === "early\n") && call;
  });
  w.write({ adopted: "mine\n" }, call.cwd);
  process.kill(call.pid, "SIGKILL");
  w.mark("go");
  expect((await running).json).toMatchObject({ landed: [{ attempts: 1 }], spent: { tokens: 75 } });
  expect(w.calls("adopted")).toHaveLength(1);
  const edits = w.git(["for-each-ref", "--format=%(refname)", "refs/keiyaku/edits/"]);
  expect([w.read("adopted"), w.git(["show", `${edits}:adopted`])]).toEqual(["new\n", "mine"]);
  expect(w.brief("adopted")).not.toContain("keiyaku deliver");
  expect(w.strayRefs()).toEqual([]);
  expect(w.joined[0].git(["worktree", "list"])).not.toContain("guest-");
});

test("work waits on a git remote that the coordinator cannot reach", async () => {
  const hand = `touch $shared/working; ${awaiting("finish")}; echo new > $f`;
  const running = w.run(w.add("outage", { hand }), "--worker", "hand", "--attempts", "1");
  await w.marked("working");
  const settings = join(w.root, ".git/config");
  const before = w.read(".git/config");
  w.write({ ".git/before": before });
  w.git(["config", `url.${join(w.base, "gone")}.insteadOf`, join(w.base, "remote.git")]);
  w.mark("finish");
  await until(() => running.log.includes("paused"), 30_000);
  renameSync(join(w.root, ".git/before"), settings);
  expect((await running).json).toMatchObject({ landed: [{ attempts: 1 }] });
  expect([w.calls("outage").length, existsSync(join(w.root, "outage"))]).toEqual([1, true]);
});
