import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../support/world.js";
import { inOrder } from "./model.js";
import { contractWorld, workerSuite } from "./suite.js";

workerSuite("claude");

test("passes on the model and effort, and reports cost", async () => {
  const w = await contractWorld("claude", { worker: { model: "sonnet", effort: "low" } });
  const call = await w.finish(await w.start());
  expect(w.model.requests[0].body).toMatchObject({
    model: expect.stringContaining("sonnet"),
    output_config: { effort: "low" },
  });
  expect(call.usage.costUsd).toBeGreaterThan(0);
});

test("having no login is an auth fault", async () => {
  const w = await contractWorld("claude");
  delete w.env.ANTHROPIC_API_KEY;
  expect((await w.finish(await w.start())).fault).toMatchObject({
    kind: "auth",
    message: expect.stringMatching(/log/i),
  });
});

test("one refusal, as of an expired token, is retried", async () => {
  const w = await contractWorld("claude");
  w.model.script = inOrder({ status: 401 }, "Renewed.");
  expect(await w.finish(await w.start())).toMatchObject({ state: "done", answer: "Renewed." });
});

test("a steer that comes during the last reply is answered", async () => {
  const w = await contractWorld("claude");
  let id;
  const late = async () => {
    await w.ok(["tell", await until(() => id), "Use French."]);
    await sleep(300);
    return "Hello.";
  };
  w.model.script = inOrder(late, "Bonjour.");
  id = await w.start();
  expect(await w.finish(id)).toMatchObject({ answer: "Bonjour.", usage: { inputTokens: 200 } });
});

test("a steer that an interrupt overtakes is heard once", async () => {
  const w = await contractWorld("claude");
  w.model.script = inOrder({ hang: true }, "Done.");
  const id = await w.start();
  await until(() => w.model.requests.length);
  await w.ok(["tell", id, "Use French."]);
  await w.ok(["tell", id, "Be brief.", "--interrupt"]);
  expect(await w.finish(id)).toMatchObject({ state: "done", answer: "Done." });
  expect(w.model.requests.at(-1).text.match(/Use French|Be brief/g)).toEqual(["Use French", "Be brief"]);
});

test("the user's deny rules hold", async () => {
  const w = await contractWorld("claude");
  w.write({ ".claude/settings.json": { permissions: { deny: ["Bash(touch *)"] } } }, w.home);
  w.model.script = inOrder({ shell: "touch denied" }, { shell: "git tag --list > allowed" }, "Done.");
  await w.finish(await w.start());
  expect(w.git(["status", "--porcelain"], w.worktree)).toBe("?? allowed");
});

test("with the sandbox off, a read-only call has only tools that read", async () => {
  const w = await contractWorld("claude", { worker: { readonly: true } });
  w.write({ ".keiyaku/settings.json": { sandbox: { mode: "off" } } }, w.home);
  expect((await w.finish(await w.start())).state).toBe("done");
  expect(w.model.requests[0].tools.filter((tool) => !tool.endsWith("Placeholder")).toSorted()).toEqual([
    "Glob",
    "Grep",
    "Read",
  ]);
});
