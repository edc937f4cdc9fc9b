import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DIST, world } from "./support/world.js";

const TASKS = ["A", "B", "C"].map((id, at) => ({ id, title: `Task ${id}`, priority: 5 - at }));
const PROMISE = "<promise>DONE</promise>";

async function loop(host, args = ["--host", host, "--conversation", "mine"], env = {}) {
  const w = world(null);
  w.write({ "tasks.json": TASKS, "deep/file": "" });
  const setup = await w.kkachi(["setup", "Goal", "--tasks-file=tasks.json", "--completion-promise=DONE", ...args], {
    env,
  });
  expect(setup.err).toBe("");
  const hook = (input = {}, more = {}) => {
    const { status, stdout } = spawnSync(process.execPath, [join(DIST, "hook.cjs"), host], {
      cwd: w.home,
      env: { ...w.env, ...more },
      input: typeof input === "string" ? input : JSON.stringify({ session_id: "mine", cwd: w.root, ...input }),
    });
    expect(status).toBe(0);
    return JSON.parse(stdout);
  };
  return { ...w, setup, hook, state: () => JSON.parse(w.read(".kkachi/state.json")) };
}

const prompt = (id) => expect.stringContaining(`${id}: Task ${id}`);
const SHAPES = {
  claude: (id) => ({ decision: "block", reason: prompt(id) }),
  codex: (id) => ({ decision: "block", reason: prompt(id) }),
  gemini: (id) => ({
    decision: "deny",
    reason: prompt(id),
    hookSpecificOutput: { hookEventName: "AfterAgent", clearContext: true },
  }),
  opencode: (id) => ({ go: true, prompt: prompt(id) }),
  pi: (id) => ({ go: true, prompt: prompt(id) }),
};

test.each(Object.keys(SHAPES))("%s goes through the tasks and stops", async (host) => {
  const { hook, kkachi, root } = await loop(host);
  for (const { id } of TASKS) {
    expect(hook({ cwd: join(root, "deep") })).toEqual(SHAPES[host](id));
    await kkachi(["mark", id, "success"]);
  }
  const neutral = "go" in SHAPES[host]("A");
  expect(hook()).toMatchObject(
    neutral ? { go: false, because: "finished" } : { systemMessage: "Kkachi: No task is pending." },
  );
  expect(hook()).toEqual(neutral ? { go: false, because: "no-loop" } : {});
});

describe("ownership", () => {
  test.each([
    ["claude", "CLAUDE_CODE_SESSION_ID"],
    ["codex", "CODEX_THREAD_ID"],
    ["pi", "PI_SESSION_ID"],
  ])("setup finds its %s conversation", async (host, variable) => {
    const { state, kkachi } = await loop(host, [], { [variable]: "mine" });
    expect(state().owner).toEqual({ host, conversation: "mine" });
    const next = (id) => kkachi(["next", "--reply", "-"], { input: "Hello", env: { [variable]: id } });
    expect([(await next("other")).code, (await next("mine")).code]).toEqual([1, 0]);
  });

  test("other conversations, workers and bad input leave the loop alone", async () => {
    const { hook, state } = await loop("claude");
    const before = state();
    for (const session_id of ["other", "", null, 7]) {
      expect(hook({ session_id, last_assistant_message: PROMISE })).toEqual({});
    }
    expect(hook({ session_id: "other", hook_event_name: "UserPromptSubmit", prompt: "Hi" })).toEqual({});
    expect(hook({}, { KEIYAKU_WORKER: "w" })).toEqual({});
    for (const input of ["", "null", "{"]) expect(hook(input)).toEqual({});
    expect(state()).toEqual(before);
  });

  test("a shell's loop catches nobody", async () => {
    const { hook } = await loop("claude", ["--host", "shell"], { CLAUDE_CODE_SESSION_ID: "mine" });
    expect(hook()).toEqual({});
  });

  test.each([{ GEMINI_CLI: "1" }, { GEMINI_CLI: "1", CLAUDE_CODE_SESSION_ID: "outer" }])(
    "only the transcript with the token claims the loop, once: %o",
    async (env) => {
      const { hook, setup, write, read, kkachi, root } = await loop("gemini", [], env);
      const looked = read(".kkachi/state.json") + (await kkachi(["status", "--json"])).out;
      write({ mine: JSON.stringify(setup.out), other: looked });
      const from = (session_id, file) => hook({ session_id, transcript_path: join(root, file) });
      expect([from("other", "other"), from("other", "missing"), from("", "mine")]).toEqual([{}, {}, {}]);
      expect(from("mine", "mine")).toEqual(SHAPES.gemini("A"));
      expect(from("fork", "mine")).toEqual({});
      expect(from("mine", "missing")).toEqual(SHAPES.gemini("A"));
    },
  );
});

describe("stopping", () => {
  test.each([
    ["claude", { prompt_id: "1" }, { prompt_id: "2" }],
    ["codex", { turn_id: "1" }, { turn_id: "2" }],
    ["gemini", { prompt: "Loop" }, { prompt: "Something else" }],
    ["gemini", {}, { hook_event_name: "BeforeAgent", prompt: "Something else" }],
    ["claude", {}, { hook_event_name: "UserPromptSubmit", prompt: "Something else" }],
    ["pi", {}, { interrupted: true }],
  ])("%s: after %o, %o ends the loop", async (host, same, other) => {
    const { hook, state } = await loop(host);
    expect([hook(same), hook(same)]).toEqual([SHAPES[host]("A"), SHAPES[host]("A")]);
    expect(hook(other)).not.toHaveProperty("decision");
    expect(state().ended).toBe("interrupted");
  });

  test("a background job's report is not the user moving on", async () => {
    const { hook } = await loop("claude");
    hook({ prompt_id: "1" });
    expect(hook({ hook_event_name: "UserPromptSubmit", prompt: "<task-notification>…" })).toEqual({});
    expect(hook({ prompt_id: "2" })).toEqual(SHAPES.claude("A"));
  });

  test("only a new, unquoted and verified promise counts", async () => {
    const { hook, write, state } = await loop("gemini", [
      "--host=gemini",
      "--conversation=mine",
      "--verify=test -f ok",
    ]);
    let prompt_response = "";
    const say = (text) => {
      prompt_response += `\n${text}`;
      return hook({ prompt_response });
    };
    expect(say(PROMISE).reason).toContain("verification fails");
    write({ ok: "" });
    for (const text of ["Working.", `> ${PROMISE}`]) expect(say(text).decision).toBe("deny");
    say(PROMISE);
    expect(state().ended).toBe("promise");
  });

  test("the cap ends it, and a broken task file is reported", async () => {
    const { hook, write } = await loop("pi", ["--host=pi", "--conversation=mine", "--max-iterations=1"]);
    write({ "tasks.json": "[" });
    expect(hook()).toMatchObject({ go: false, because: "error", message: expect.stringContaining("tasks.json") });
    write({ "tasks.json": TASKS });
    expect([hook().go, hook().because]).toEqual([true, "cap"]);
  });
});
