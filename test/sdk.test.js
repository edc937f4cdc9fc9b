import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hostOperations } from "../src/operations/hosts/table.ts";
import { keiyaku, kkachi, verbNames } from "../src/text/programs.ts";
import { terms } from "./support/deal.js";
import { fleet, HONEST } from "./support/fleet.js";
import { DIST, world } from "./support/world.js";

const ENTRY = join(DIST, "index.cjs");
const { Debts, Keiyaku, Kkachi, Refusal, rank } = createRequire(import.meta.url)(ENTRY);
const at = ({ root, env }) => ({ cwd: root, env });
const RUN = { worker: ["honest"], gates: ["verified"] };

test("every verb is a method, but for those that set up agent hosts", () => {
  const verbs = (program) => verbNames(program).filter((name) => !Object.hasOwn(hostOperations, name));
  const client = new Keiyaku();
  const names = [...Object.keys(client), ...Object.keys(client.debts).map((name) => `debt ${name}`)];
  expect(names.filter((name) => name !== "debts").sort()).toEqual(verbs(keiyaku).sort());
  expect(Object.keys(new Kkachi())).toEqual(verbs(kkachi));
});

test("a ledger outside git gives what the command gives, and sees other processes' changes", async () => {
  const w = world(null);
  const { add, ls } = new Debts(at(w));
  await Promise.all(["One", "Two"].map((title) => add({ title })));
  await ls();
  await w.ok(["debt", "add", "Three"]);
  expect((await ls()).rows).toHaveLength(3);
  expect(await ls()).toEqual(await w.ok(["debt", "ls"]));
});

test("bad input, a cancelled call and a check's write are refused, and change nothing", async () => {
  const w = world();
  const debts = new Debts(at(w));
  const refusal = await debts.add({ title: "One", prioriti: 1 }).catch((error) => error);
  expect(refusal).toBeInstanceOf(Refusal);
  expect(refusal).toMatchObject({ kind: "usage", message: expect.stringContaining("Did you mean priority") });
  const signal = AbortSignal.abort(new Error("Late"));
  await expect(debts.add({ title: "Two" }, { signal })).rejects.toMatchObject({ code: "cancelled" });
  const check = new Debts({ cwd: w.root, env: { ...w.env, KEIYAKU_WORKER: "check" } });
  await expect(check.add({ title: "Three" })).rejects.toMatchObject({ code: "not-for-workers" });
  expect((await debts.ls()).rows).toEqual([]);
});

test("a worker's SDK may record a debt but not bind", async () => {
  const w = fleet({ probe: "node probe.cjs" });
  const script = `const k = new (require(${JSON.stringify(ENTRY)}).Keiyaku)();
k.debts.add({ title: "Seen" }).then(() => k.bind({ document: "# X" })).catch((error) => console.log(error.code));`;
  w.commit({ "probe.cjs": script });
  const client = new Keiyaku(at(w));
  const { id } = await client.bind({ document: terms("Look") });
  expect(JSON.stringify(await client.call({ name: "probe", contract: id }))).toContain("not-for-workers");
  expect((await client.debts.ls()).rows).toHaveLength(1);
});

test("a run that a signal or a throwing listener stops is resumed in the same process", async () => {
  const w = fleet({ honest: HONEST });
  const client = new Keiyaku(at(w));
  const id = await w.add("Fix a", "a");
  const stop = new AbortController();
  const stopped = await client.run(RUN, { signal: stop.signal, onProgress: () => stop.abort() });
  expect(stopped).toMatchObject({ stopped: { code: "cancelled" }, landed: [] });
  const mine = new Error("Mine");
  const onProgress = () => {
    throw mine;
  };
  await expect(client.run(RUN, { onProgress })).rejects.toBe(mine);
  const events = [];
  await client.run(RUN, { onProgress: (event) => events.push(event) });
  expect(events.at(-1)).toMatchObject({ event: "landed", debt: id, totals: { landed: 1 } });
  expect(w.read("a")).toBe("new\n");
});

test("it prints nothing, and leaves no handler and nothing that keeps the process alive", async () => {
  const w = fleet({ honest: HONEST });
  await w.add("Fix a", "a");
  const script = `const k = new (require(${JSON.stringify(ENTRY)}).Keiyaku)();
process.stdout, process.stderr;
const before = process.eventNames();
const streams = process.getActiveResourcesInfo().length;
k.run(${JSON.stringify(RUN)}).then(async ({ landed }) => {
  const { id } = await k.bind({ document: ${JSON.stringify(terms("More"))} });
  await k.call({ name: "honest", contract: id, wait: "1h" });
  const handlers = process.eventNames().filter((name) => !before.includes(name));
  await new Promise((settle) => setTimeout(settle, 100));
  await new Promise(setImmediate);
  const alive = process.getActiveResourcesInfo().slice(streams);
  console.log(JSON.stringify({ landed: landed.length, handlers, alive }));
});`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["-e", script], at(w));
  expect([JSON.parse(stdout), stderr]).toEqual([{ landed: 1, handlers: [], alive: [] }, ""]);
});

test("rank agrees with the ranking of a file, and leaves its input alone", async () => {
  const w = world(null);
  const small = fc.nat(5);
  const task = fc.record({ priority: small, effort: small, risk: small, kind: fc.constantFrom("fix", "feature") });
  const options = fc.record({ mode: fc.constantFrom("discover", "incident"), testsFailing: fc.boolean(), seed: small });
  const property = fc.asyncProperty(fc.array(task), options, async (drafts, given) => {
    const tasks = Object.freeze(drafts.map((draft, id) => Object.freeze({ ...draft, id: `t${id}` })));
    w.write({ "tasks.json": tasks });
    expect(rank(tasks, given)).toEqual(await new Kkachi(at(w)).rank({ tasks: "tasks.json", ...given }));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  expect(rank([{ id: "a" }], { weights: { risk: 0, effort: undefined } }).weights).toMatchObject({
    risk: 0,
    effort: 2,
  });
  expect(() => rank([{ id: "a", effort: -1 }])).toThrow("Task 1: effort must be a whole number");
  expect(() => rank([], { weights: { rsik: 1 } })).toThrow("weights.rsik is unknown");
});
