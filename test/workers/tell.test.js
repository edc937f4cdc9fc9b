import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { renderBoard } from "../../src/text/contracts/board.ts";
import { alive, defineWorker, pidsIn } from "../support/workers.js";
import { until, world } from "../support/world.js";

/** Echoes its prompt. The first run waits for the file `go`. */
function parrot(more = "") {
  const w = world();
  const script = `input=$(cat)
if mkdir ~/first 2>/dev/null; then echo $$ > ~/pid; until [ -e ~/go ]; do sleep 0.05; done; echo first answer; exit; fi
printf %s "$input"`;
  defineWorker(w, "a", script);
  w.write({
    ".keiyaku/akumas/a.md": `---\nprovider: command\ncommand: [a-worker]\n${more}---\n`,
    ".keiyaku/settings.json": { sandbox: { mode: "off" } },
  });
  const start = async (...args) => {
    const call = await w.ok(["call", "a", "the task", "--detach", "--alias", "@a", ...args]);
    return { ...call, worker: (await pidsIn(w, "pid"))[0] };
  };
  return { ...w, start, go: () => w.write({ go: "" }, w.home) };
}

test("a message is the next turn, and later resumes the call, each time with what was said", async () => {
  const w = parrot();
  const { id } = await w.start();
  expect((await w.ok(["tell", "@a", "-"], { input: "second" })).delivery).toBe("queued");
  w.go();
  expect((await w.keiyaku(["wait", id])).out).toMatch(/the task.*first answer.*second\n$/s);
  const told = await w.ok(["tell", id.slice(-8), "third", "--wait"]);
  expect(told).toMatchObject({ id, state: "done", delivery: "resumed", unanswered: [] });
  expect(told.answer).toMatch(/the task.*first answer.*second.*third$/s);
  expect((await w.keiyaku(["history", "@a", "--last"])).out).toBe(`${told.answer}\n`);
  const { rows } = await w.ok(["history", id.slice(-8)]);
  expect(rows.map(({ type }) => type).join(" ")).toBe("prompt text told text ended told text ended");
  expect((await w.keiyaku(["tell", id])).code).toBe(2);
});

test("--interrupt ends the running turn", async () => {
  const w = parrot();
  const { worker } = await w.start();
  const told = await w.ok(["tell", "@a", "stop that", "--interrupt", "--wait"]);
  expect([told.delivery, told.state, alive(worker)]).toEqual(["interrupted", "done", false]);
  expect(told.answer).toMatch(/the task.*stop that$/s);
});

test("a message outlives its supervisor, whose death status notices", async () => {
  const w = parrot();
  const { id, pid, worker } = await w.start();
  await w.ok(["tell", id, "remember me"]);
  expect((await w.keiyaku(["status"])).out).toMatch(`${id} @a running`);
  process.kill(pid, "SIGKILL");
  await until(() => !alive(pid));
  expect((await w.ok(["status"])).workers.rows).toMatchObject([{ id, state: "failed", fault: "crash", unanswered: 1 }]);
  expect(alive(worker)).toBe(false);
  expect((await w.keiyaku(["status", "@a"])).out).toMatch("1 message not yet answered");
  expect((await w.ok(["tell", id, "--wait"])).answer).toMatch(/the task.*remember me/s);
});

test("messages that race each other and the call's end are each given once", async () => {
  const w = parrot();
  w.write({ "a-worker": "#!/bin/sh\nsed -n '/^## The new message/,$p' >> ~/got; echo >> ~/got\n" }, w.bin);
  const { id } = await w.ok(["call", "a", "the task"]);
  const words = ["m1", "m2", "m3", "m4", "m5"];
  await Promise.all(words.map((word) => w.ok(["tell", id, word])));
  expect((await w.ok(["wait", id])).rows[0]).toMatchObject({ state: "done", unanswered: [] });
  expect(w.read("got", w.home).match(/m\d/g).sort()).toEqual(words);
});

test.each(["stall", "timeout"])("%s ends a call with a fault of its own", async (kind) => {
  const w = parrot(`${kind}: 500ms\n`);
  const { code, json } = await w.keiyaku(["call", "a", "the task", "--json"]);
  expect([code, json.state, json.fault.kind]).toEqual([1, "failed", kind]);
});

test("a worker stands under its contract, and is not resumed once that is closed", async () => {
  const w = parrot();
  const input = "# Fix\n\n## Objective\nFix it.\n\n## Region\n- README.md\n";
  const contract = await w.ok(["bind", "-"], { input });
  const { id } = await w.start("--contract", contract.id);
  const board = await w.ok(["status"]);
  expect([board.contracts.rows[0].workers[0].id, board.workers.total]).toEqual([id, 0]);
  for (const args of [[], [contract.id.slice(-4)]]) {
    expect((await w.keiyaku(["status", ...args])).out).toMatch(`\n  ⧗ ${id} @a running`);
  }
  await w.ok(["abandon", contract.id]);
  expect((await w.keiyaku(["tell", id, "more"])).err).toMatch("already abandoned");
  expect(await w.ok(["status", id])).toMatchObject({ state: "killed", unanswered: [] });
});

test("the oldest transcripts are pruned, and their answers stay", async () => {
  const w = parrot("price: { input: 3, output: 0.5 }\n");
  w.go();
  const old = await w.ok(["call", "a", "the task"]);
  expect(old.price).toEqual({ input: 3, output: 0.5 });
  const newer = Array.from({ length: 500 }, (_, at) => [old.transcript.replace(old.id.slice(-8), at), "\n"]);
  w.write(Object.fromEntries(newer));
  const { transcript } = await w.ok(["call", "a", "another"]);
  expect([existsSync(old.transcript), existsSync(transcript)]).toEqual([false, true]);
  expect((await w.keiyaku(["history", old.id, "--last"])).out).toBe("first answer\n");
  expect((await w.keiyaku(["tell", old.id, "more"])).err).toMatch("no longer kept");
});

test("the board keeps to 2 kB however many workers run", () => {
  const usage = { inputTokens: 1, outputTokens: 1, costUsd: 12 };
  const startedAt = new Date().toISOString();
  const call = { id: `aku/${"名".repeat(40)}/0123abcd`, title: "題".repeat(80), state: "running", usage, startedAt };
  const page = (row) => ({ rows: Array(20).fill(row), total: 1000 });
  const empty = { requirements: [], waitingFor: [], conflicts: [], updatedAt: startedAt };
  const text = renderBoard({
    contracts: page({ ...empty, id: "kei/a-0000", title: "A", state: "open", workers: page(call).rows }),
    workers: page(call),
    debts: { ...page({ id: "debt/a-0000", status: "ready", priority: 2, title: "A" }), ready: 1000, broken: 0 },
  });
  expect(Buffer.byteLength(text)).toBeLessThan(2000);
  expect(text).toMatch(/kei\/a-0000.*\n {2}⧗ aku.*WORKERS.*\n⧗ aku.*debt\/a-0000/s);
});
