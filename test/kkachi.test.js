import { execFile } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { world } from "./support/world.js";

const T = ".kkachi/tasks.json";
const C = ".kkachi/config.json";

function project(files) {
  const w = world(null);
  w.write(files);
  // No git, jq or Python is on this PATH.
  const run = (line, options) => w.kkachi(line.split(" "), { env: { PATH: w.bin }, ...options });
  return { ...w, run, tasks: () => JSON.parse(w.read(T)) };
}

test("the quick start and the reference run in a shell with nothing but kkachi", async () => {
  const { root, env, bin, tasks } = project({});
  const script = `
    kkachi init
    kkachi doctor ${T} ${C}
    for mode in kkachi kkachi-stabilize kkachi-unblock kkachi-discover kkachi-debt-burn "kkachi-incident --tests-failing"
    do kkachi rank ${T} --weights-file ${C} --mode $mode --json; done
    kkachi setup "Implement feature X with tests"
    kkachi status
    TASK_ID=$(kkachi next)
    echo "[$TASK_ID]"
    kkachi prompt
    kkachi mark "$TASK_ID" success
    echo "pending=$(kkachi pending ${T}) select=$(kkachi select ${T})"
    kkachi apply ${T} LAB-01 --result fail --block-after 1
    kkachi loop ${T} --max-steps 5 --auto-success-rate 0.5 --seed 1
    kkachi explain ${T} CI-01 --weights-file ${C}
    kkachi doctor ${T} --weights-file ${C} --json
    kkachi modes
    kkachi modes --json
    kkachi cancel`;
  const { stdout } = await promisify(execFile)("/bin/sh", ["-ec", script], { cwd: root, env: { ...env, PATH: bin } });
  expect(stdout).toContain("\n[CI-01]\n");
  expect(stdout).toContain("kkachi mark CI-01 success");
  expect(stdout).toContain("pending=3 select=LAB-01\n");
  expect(tasks().map(({ status }) => status)).toEqual(["done", undefined, "blocked", undefined]);
  expect(existsSync(`${root}/.kkachi/state.json`)).toBe(false);
});

test("flags override the config, and a mode folder adds modes", async () => {
  const config = { mode: "incident", seed: 4, tests_failing: true, max_iterations: 9, block_after: 2, risk: 7 };
  const { run } = project({ [C]: config, "m/Mine.json": { epsilon: 0.3, weights: { risk: 1, impact: 9 } } });
  expect((await run("setup Go --json")).json.state).toMatchObject({
    seed: 4,
    testsFailing: true,
    maxIterations: 9,
    policy: { mode: "incident" },
  });
  const flags =
    "--mode mine --mode-dir m --seed 1 --no-tests-failing --max-iterations 2 --block-after 5 --completion-promise OK";
  expect((await run(`setup Go ${flags} --tasks-file t.json --json`)).json.state).toMatchObject({
    seed: 1,
    testsFailing: false,
    maxIterations: 2,
    blockAfter: 5,
    promise: "OK",
    tasksFile: "t.json",
    policy: { epsilon: 0.3, weights: { risk: 7, impact: 9, priority: 4 } },
  });
  expect((await run("modes --mode-dir m --json")).json.modes).toHaveLength(7);
});

test("verify is frozen at setup and decides a mark", async () => {
  const { run, write, tasks, root } = project({ [T]: [{ id: "a", verify: "test -e ok" }], "sub/x": "" });
  await run("setup Go");
  write({
    [T]: [
      { id: "a", verify: "true" },
      { id: "b", verify: ": > ran" },
    ],
    [C]: { verify: ": > ran" },
  });
  expect(await run("mark a success")).toMatchObject({
    code: 1,
    out: expect.stringContaining("Verify failed (exit 1)"),
  });
  expect((await run("apply a --result success")).code).toBe(1);
  expect(tasks()[0]).toEqual({ id: "a", verify: "true", failures: 1 });
  write({ ok: "" });
  expect((await run("mark a success", { cwd: `${root}/sub` })).code).toBe(0);
  await run("mark b success");
  expect(existsSync(`${root}/ran`)).toBe(false);
  expect(await run("next")).toMatchObject({ code: 1, out: "", err: "No task is pending.\n" });
  expect(await run("select")).toMatchObject({ code: 1, out: "" });
});

test("next keeps its pick until mark, and a promise needs a green verify", async () => {
  const { run, write } = project({ [T]: [{ id: "a" }], [C]: { verify: "test -e ok", completion_promise: "DONE" } });
  await run("setup Go");
  await run("next");
  write({ [T]: [{ id: "a" }, { id: "b", priority: 9 }] });
  const promise = () => run("next --reply -", { input: "<promise>DONE</promise>" });
  expect((await promise()).out).toBe("a\n");
  await run("mark a fail");
  expect((await run("next")).out).toBe("b\n");
  write({ ok: "" });
  expect((await promise()).code).toBe(1);
  expect((await run("status")).out).toContain("promise was made");
});

test("a rewrite changes only the values that it must", async () => {
  const before =
    '\ufeff[\r\n\t{\r\n\t\t"z": 12345678901234567890,\r\n\t\t"1": {"status": 1.0},\r\n\t\t"id": "a"\r\n\t}\r\n]';
  const { run, read, root } = project({ "real.json": before });
  symlinkSync("real.json", `${root}/link.json`);
  await run("apply link.json a --result fail --block-after 1");
  expect(read("real.json")).toBe(before.replace('"a"', '"a",\r\n\t\t"status": "blocked",\r\n\t\t"failures": 1'));
});

test("32 parallel writers lose nothing", async () => {
  const own = Array.from({ length: 16 }, (_, n) => ({ id: `t${n}` }));
  const { run, tasks } = project({ [T]: [{ id: "all" }, ...own] });
  await run("setup Go");
  await Promise.all(
    own.flatMap(({ id }) => [run(`mark ${id} success`), run("apply all --result fail --block-after 99")]),
  );
  expect(tasks()).toEqual([{ id: "all", failures: 16 }, ...own.map(({ id }) => ({ id, status: "done" }))]);
}, 120_000);

test("doctor names every fault, and explain says why", async () => {
  const { run, write } = project({ [T]: [{ id: "a", needs: ["a", "x"] }], [C]: { Verify: "true" } });
  expect(await run("doctor")).toMatchObject({ code: 2, out: expect.stringMatching(/no task.*cycle.*mean verify/s) });
  write({ [T]: [{ id: "a", Status: "done" }] });
  expect((await run("pending")).err).toContain('must spell "Status" as "status"');
  write({ [T]: [{ id: "a" }, { id: "b", priority: 2 }] });
  expect((await run("explain b")).out).toContain("Rank 1 of 2. b beats a by 4: priority +4.");
  await run("loop --write --max-steps 1");
  expect((await run("explain b")).out).toContain("Not ranked: it is done.");
});
