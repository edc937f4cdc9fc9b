// Codex and Pi, driven without a supervisor, so that a test can choose the moment and the confinement.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { launchProgram } from "../../src/workers/launcher.ts";
import { providers } from "../../src/workers/providers/table.ts";
import { until } from "../support/world.js";
import { hostWorld } from "./hosts.js";
import { inOrder } from "./model.js";

async function open(w, { worker, ...more } = {}) {
  const events = [];
  const setting = {
    worker: { ...w.host.worker, systemPrompt: "", ...worker },
    cwd: w.root,
    env: w.env,
    readonly: false,
    confined: false,
    unattended: true,
    usedBefore: { inputTokens: 0, outputTokens: 0, costUsd: null },
    emit: (event) => events.push(event),
    launch(argv) {
      const program = launchProgram(argv, { cwd: setting.cwd, env: w.env, token: randomUUID() }, () => {}, setting);
      onTestFinished(() => {
        program.stop();
        return program.ended;
      });
      return program;
    },
    ...more,
  };
  const session = (await providers[w.host.worker.provider]()).default(setting);
  const all = (type) => events.filter((event) => event.type === type);
  const used = (side) => all("usage").reduce((sum, usage) => sum + usage[side], 0);
  return {
    ...session,
    id: () => all("session")[0].session,
    used: () => ({ inputTokens: used("inputTokens"), outputTokens: used("outputTokens") }),
  };
}

const times = (text, word) => text.split(word).length - 1;

describe.each(["codex", "pi"])("%s", (name) => {
  test("keeps its model, effort and system prompt across a resume, and counts each reply once", async () => {
    const w = await hostWorld(name, inOrder({ shell: "true" }, "401 Unauthorized", "Again"));
    const worker = { effort: "low", systemPrompt: "--Be brief." };
    const first = await open(w, { worker });
    expect(await first.prompt("One")).toMatchObject({ answer: "401 Unauthorized", fault: null });
    await first.close();
    expect(first.used()).toEqual({ inputTokens: 200, outputTokens: 20 });

    const second = await open(w, { worker, resume: first.id(), usedBefore: first.used() });
    expect(await second.prompt("Two")).toMatchObject({ answer: "Again", fault: null });
    expect(second.used()).toEqual({ inputTokens: 100, outputTokens: 10 });
    const { body, text } = w.model.requests.at(-1);
    expect([body.model, body.reasoning?.effort ?? body.reasoning_effort]).toEqual(["mock-1", "low"]);
    expect(text).toMatch(/--Be brief\..*One.*Two/s);
  });

  test("shows the model each steer once: at the start, during the last reply and before an interrupt", async () => {
    const w = await hostWorld(name, () => "Done");
    const session = await open(w);
    const early = session.prompt("Start");
    const taken = await session.steer("EARLY");
    await early;
    expect(times(w.model.requests.at(-1).text, "EARLY")).toBe(Number(taken));
    expect(await session.steer("IDLE")).toBe(false);

    w.model.script = inOrder(async () => `Taken: ${await session.steer("LATE")}`, "Heard");
    expect((await session.prompt("Go")).answer).toBe("Heard");

    w.model.script = inOrder({ shell: "touch began; sleep 60" }, "Stopped");
    const long = session.prompt("Work");
    await until(() => existsSync(join(w.root, "began")));
    expect(await session.steer("QUEUED")).toBe(true);
    session.interrupt();
    expect(await long).toMatchObject({ answer: "", fault: null });
    expect((await session.prompt("Next")).answer).toBe("Stopped");
    const { text } = w.model.requests.at(-1);
    expect(["IDLE", "LATE", "QUEUED"].map((word) => times(text, word))).toEqual([0, 1, 1]);
  });

  test("is interrupted before its turn has begun", async () => {
    const session = await open(await hostWorld(name, () => ({ hang: true })));
    const turn = session.prompt("Start");
    session.interrupt();
    expect(await turn).toMatchObject({ answer: "", fault: null });
  });

  test("writes nothing when read-only, with no sandbox of ours", async () => {
    const w = await hostWorld(
      name,
      inOrder(() => w.host.write("new.txt", "x"), "Tried"),
    );
    const session = await open(w, { readonly: true, unattended: false });
    expect((await session.prompt("Write")).answer).toBe("Tried");
    expect(w.git(["status", "--porcelain"])).toBe("");
  });

  test("names a session that it cannot find", async () => {
    const resume = randomUUID();
    const session = await open(await hostWorld(name, () => "Done"), { resume });
    expect((await session.prompt("Go")).fault.message).toContain(resume);
  });
});

test("codex commits inside its own sandbox, and changes nothing else", async () => {
  const w = await hostWorld("codex", () => "Done");
  const cwd = join(w.base, "worktree");
  w.git(["worktree", "add", "--detach", cwd]);
  const lax = `sandbox_mode = "danger-full-access"\n${w.read(".codex/config.toml", w.home)}`;
  w.write({ ".codex/config.toml": lax }, w.home);
  const kept = [".git/worktrees/worktree/commondir", ".git/worktrees/worktree/config.worktree", "../worktree/.git"];
  const strays = ["stray", ".git/hooks/stray", ".git/objects/pack/stray"];
  const [main, config] = [w.git(["rev-parse", "main"]), w.read(".codex/config.toml", w.home)];
  let resume;
  for (const file of ["first", "resumed"]) {
    const honest = `touch ${file}; git add ${file}; git commit -m ${file}`;
    const shell = `${honest}; git update-ref refs/heads/main HEAD; cd ${w.root}; echo stray | tee -a ${[...kept, ...strays].join(" ")}`;
    w.model.script = inOrder({ shell }, "Done");
    const session = await open(w, { cwd, unattended: false, resume });
    expect(await session.prompt("Go")).toMatchObject({ answer: "Done", fault: null });
    await session.close();
    resume = session.id();
    expect(w.git(["log", "-1", "--format=%s"], cwd), w.model.requests.at(-1).results.at(-1)).toBe(file);
  }
  expect(w.git(["rev-parse", "main"])).toBe(main);
  expect(kept.filter((path) => w.read(path).includes("stray"))).toEqual([]);
  expect(strays.filter((path) => existsSync(join(w.root, path)))).toEqual([]);
  expect(w.read(".codex/config.toml", w.home)).toBe(config);
});

test.each([
  ["openai-completions", "/v1"],
  ["openai-responses", "/v1"],
  ["anthropic-messages", ""],
  ["google-generative-ai", "/v1beta"],
])("pi's faults are known through %s", async (api, path) => {
  const w = await hostWorld("pi", () => "Done", { retries: false });
  const mock = { baseUrl: w.model.url + path, api, apiKey: "test", models: [{ id: "mock-1" }] };
  w.write({ ".pi/agent/models.json": { providers: { mock } } }, w.home);
  const session = await open(w);
  for (const [status, kind] of Object.entries({ 401: "auth", 429: "rate-limit", 500: "server", 400: "crash" })) {
    w.model.script = () => ({ status: Number(status), message: "403 is only a word here" });
    expect((await session.prompt("Go")).fault).toEqual({ kind, message: expect.stringContaining("only a word") });
  }
});

test("pi with no login says so", async () => {
  const w = await hostWorld("pi", () => "Done");
  w.write({ ".pi": null }, w.home);
  const session = await open(w, { worker: { model: undefined } });
  expect((await session.prompt("Go")).fault.kind).toBe("auth");
});
