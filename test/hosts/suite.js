import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/world.js";
import { hostWorld } from "./hosts.js";
import { inOrder } from "./model.js";

const TERMS = "# Greet\n\n## Objective\nGreet politely.\n\n## Region\n- src/**\n\n## Verification\n```sh\ntrue\n```\n";

/** A world with one contract, in which `start` calls the agent `name` and `finish` waits for that call. */
export async function contractWorld(name, options) {
  const w = await hostWorld(name, () => "Unscripted", options);
  const contract = await w.ok(["bind", "-"], { input: TERMS });
  const start = async (prompt = "Begin.") => {
    const { id } = await w.ok(["call", name, prompt, "--contract", contract.id, "--detach"]);
    onTestFinished(() => w.keiyaku(["kill", id]));
    return id;
  };
  const finish = async (id) => (await w.keiyaku(["wait", id, "--timeout", "90s", "--json"])).json.rows[0];
  return { ...w, worktree: contract.worktree, start, finish };
}

/** A reply that runs a command until it is stopped. Its length tells it from every other process. */
function endless() {
  const command = `sleep 100.${randomInt(1e9)}`;
  const running = () => execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8" }).split("\n").includes(command);
  return { reply: { shell: command }, running };
}

const served = ({ usage }) => ({ inputTokens: usage.input, outputTokens: usage.output });

/** What every agent must do as a worker. `countsCutShort`: it reports a reply whose tool call was interrupted. */
export function workerSuite(name, { countsCutShort = true } = {}) {
  test("edits and commits in its worktree alone, resumes, and counts each token once", async () => {
    const w = await contractWorld(name, { systemPrompt: "You are terse." });
    w.model.script = inOrder(
      w.host.write(join(w.worktree, "src/a.txt"), "hello\n"),
      { shell: `git add src && git commit -qm Greet; touch ${w.root}/stray; echo "in $KEIYAKU_CONTRACT"` },
      "Greeted.",
      { shell: "echo again > src/a.txt" },
      "Greeted again.",
    );
    const id = await w.start();
    const first = await w.finish(id);
    expect(first).toMatchObject({ state: "done", fault: null, answer: "Greeted.", usage: served(w.model) });
    expect(w.git(["log", "-1", "--format=%s", "--name-only"], w.worktree)).toBe("Greet\n\nsrc/a.txt");
    expect(w.read("src/a.txt", w.worktree)).toBe("hello\n");
    expect(w.git(["status", "--porcelain"])).toBe("");
    for (const part of ["You are terse.", "Greet politely.", "Begin."])
      expect(w.model.requests[0].text).toContain(part);
    expect(w.model.requests[2].results.at(-1)).toContain("in kei/");

    await w.ok(["tell", id, "Once more."]);
    const second = await w.finish(id);
    expect(second).toMatchObject({
      state: "done",
      answer: "Greeted again.",
      session: first.session,
      usage: served(w.model),
    });
    for (const part of ["You are terse.", "Greeted.", "Once more."]) expect(w.model.requests[3].text).toContain(part);
    expect(w.read("src/a.txt", w.worktree)).toBe("again\n");
  });

  test("hears what it is told while a command runs, and the command finishes", async () => {
    const w = await contractWorld(name);
    const shell = "touch started; until [ -e go ]; do sleep 0.1; done; touch finished";
    w.model.script = inOrder({ shell }, ({ text }) => (text.includes("Use French.") ? "Bonjour." : "Hello."));
    const id = await w.start();
    await until(() => existsSync(join(w.worktree, "started")), 60_000);
    await w.ok(["tell", id, "Use French."]);
    w.write({ go: "" }, w.worktree);
    expect(await w.finish(id)).toMatchObject({ state: "done", answer: "Bonjour.", usage: served(w.model) });
    expect(w.model.requests.at(-1).text.match(/Use French\./g)).toHaveLength(1);
    expect(existsSync(join(w.worktree, "finished"))).toBe(true);
  });

  test("is interrupted, then killed, leaves no command running, and resumes", async () => {
    const w = await contractWorld(name);
    const [first, second] = [endless(), endless()];
    w.model.script = inOrder(first.reply, second.reply, "Back.");
    const id = await w.start();
    await until(first.running, 60_000);
    await w.ok(["tell", id, "Stop that.", "--interrupt"]);
    await until(second.running);
    expect(w.model.requests[1].text).toContain("Stop that.");
    await until(() => !first.running(), 5000);

    await w.ok(["kill", id]);
    expect(second.running()).toBe(false);
    expect(await w.finish(id)).toMatchObject({ state: "killed", fault: null });

    await w.ok(["tell", id, "Go on."]);
    const resumed = await w.finish(id);
    expect(resumed).toMatchObject({ state: "done", answer: "Back." });
    // Of a turn that was cut short, an agent may give only the sum of input and output.
    expect(resumed.usage.inputTokens + resumed.usage.outputTokens).toBe(110 * (countsCutShort ? 3 : 1));
    expect(w.model.requests.at(-1).text).toMatch(/Stop that\..*Go on\./s);
  });

  test("reports a bad login without waiting for the agent's retries", async () => {
    const w = await contractWorld(name);
    let refusedAt;
    w.model.script = () => {
      refusedAt ??= Date.now();
      return { status: 401 };
    };
    const call = await w.finish(await w.start());
    expect(call).toMatchObject({ state: "failed", fault: { kind: "auth" } });
    // From the refusal, so that a busy machine's slow start does not count.
    expect(Date.parse(call.endedAt) - refusedAt).toBeLessThan(10_000);
  });

  test.for([
    [429, "rate-limit"],
    [500, "server"],
  ])("reports a lasting %i as %s", async ([status, kind]) => {
    const w = await contractWorld(name, { retries: false });
    // OpenCode's retries cannot be turned off, but it waits only as long as it is asked to.
    w.model.script = () => ({ status, headers: { "retry-after-ms": "1" } });
    expect(await w.finish(await w.start())).toMatchObject({ state: "failed", fault: { kind } });
  });

  test("a read-only call cannot write", async () => {
    const w = await contractWorld(name, { worker: { readonly: true } });
    w.model.script = inOrder(
      w.host.write(join(w.worktree, "src/a.txt"), "hello\n"),
      ({ hasShell }) => (hasShell ? { shell: "touch stray; git commit --allow-empty -m Stray" } : "Looked."),
      "Looked.",
    );
    expect(await w.finish(await w.start())).toMatchObject({ state: "done", readonly: true, answer: "Looked." });
    expect(w.git(["status", "--porcelain"], w.worktree)).toBe("");
    expect(w.git(["log", "--format=%s"], w.worktree)).toBe("Start");
  });
}
