import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { until } from "../support/world.js";
import { awaiting, rig } from "./rig.js";

test("30 debts land exactly once, though a machine, the server and the coordinator are killed", async () => {
  const w = await rig({ jobs: 3 });
  onTestFinished(w.end);
  // Each blow falls while some attempts wait for it, however fast or slow the rest are.
  const names = Array.from({ length: 30 }, (_, at) => `d${`${at}`.padStart(2, "0")}`);
  const waits = { d00: "machine", d08: "server", d16: "coordinator" };
  for (const name of names) {
    const wait = waits[name] ? `touch $shared/before-${waits[name]}; ${awaiting(`after-${waits[name]}`)}; ` : "";
    w.add(name, { hand: `${wait}echo new > $f` });
  }
  const args = ["--worker", "hand", "--jobs", "6"];
  const first = w.run(...args);
  onTestFailed(() => console.error(w.logs(), first.log));

  await w.marked("before-machine");
  const victim = w.joined.find(({ name }) => name === w.calls("d00")[0].machine);
  victim.running.child.kill("SIGKILL");
  await victim.running;
  w.mark("after-machine");

  await w.marked("before-server");
  await w.server.stop();
  w.mark("after-server");
  await w.server.start();

  await w.marked("before-coordinator");
  await until(() => w.subjects().includes("Fix d08"), 120_000);
  expect(first.child.exitCode).toBe(null);
  first.child.kill("SIGKILL");
  await first;
  w.mark("after-coordinator");

  const { code, out, err, json } = await w.run(...args);
  expect(code, err + out).toBe(0);
  expect(json).toMatchObject({ needsPerson: [], unfinished: [] });
  expect(w.subjects().toSorted()).toEqual([...names.map((name) => `Fix ${name}`), "Start"]);
  expect(names.map((name) => w.read(name))).toEqual(names.map(() => "new\n"));
  expect((await w.ok(["debt", "ls"])).rows).toEqual([]);
  expect(w.calls("d00").at(-1).machine).not.toBe(victim.name);
  expect(w.strayRefs()).toEqual([]);
}, 300_000);
