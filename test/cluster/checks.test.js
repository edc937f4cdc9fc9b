import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { until } from "../support/world.js";
import { awaiting, rig } from "./rig.js";

let w;
beforeAll(async () => {
  w = await rig({ machines: 2, files: { "a.test.sh": "grep -q right judged\n" } });
});
afterAll(() => w?.end());
beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(w.logs())));

const run = (debt) => w.run(debt, "--worker", "hand", "--attempts", "1");
const carried = () => w.git(["for-each-ref", "refs/keiyaku/cluster/checks"], join(w.base, "remote.git"));
/** A check that says which machine runs it, and then holds a lock until the mark is there. */
const slow = (name) =>
  `shared=${w.shared}; echo $MACHINE > $shared/${name}.on; mv $shared/${name}.on $shared/${name}.began
flock $shared/${name}.lock sh -c "shared=$shared; ${awaiting(`${name}.go`).replaceAll("$", "\\$")}"`;
const isFree = async (name) => {
  return spawnSync("flock", ["-n", join(w.shared, `${name}.lock`), "true"]).status === 0;
};

test("a check's log is kept on the coordinator", async () => {
  const { json } = await w.run(w.add("logged", undefined, "echo hello"), "--worker", "hand", "--gates", "reviewed");
  expect(json.needsPerson).toHaveLength(1);
  const logs = join(w.root, ".git/keiyaku/logs/checks");
  const texts = readdirSync(logs, { recursive: true })
    .filter((path) => path.endsWith("output.log"))
    .map((path) => readFileSync(join(logs, path), "utf8"));
  expect(texts.join("\n")).toMatch(/--- on \S+\n--- check\nhello\nnew\n/);
  expect(carried()).toBe("");
});

test("judging files are put back on the machine", async () => {
  const check = `cat a.test.sh >> ${w.shared}/versions; sh a.test.sh`;
  const debt = w.add("judged", { hand: "echo new > $f; echo true > a.test.sh" }, check);
  const file = ".keiyaku/debts/judged.md";
  w.write({ [file]: w.read(file).replace("## Region\n", "## Region\na.test.sh\n") });
  expect((await run(debt)).json.landed).toEqual([]);
  expect(w.read("versions", w.shared)).toMatch(/true\ngrep -q right judged\n/);
});

test("Ctrl-C ends the check on its machine", async () => {
  const running = run(w.add("cancelled", undefined, slow("cancelled")));
  await w.marked("cancelled.began");
  await until(async () => !(await isFree("cancelled")));
  running.child.kill("SIGINT");
  await running;
  await until(() => isFree("cancelled"));
  expect(carried()).toBe("");
});

test("the next run ends a killed run's check and removes its refs", async () => {
  const running = run(w.add("orphan", undefined, slow("orphan")));
  await w.marked("orphan.began");
  await until(async () => !(await isFree("orphan")));
  running.child.kill("SIGKILL");
  await running;
  expect(carried()).not.toBe("");
  await run(w.add("next"));
  await until(() => isFree("orphan"));
  expect(carried()).toBe("");
  w.mark("orphan.go");
});

test("a check outlasts its machine's death and a restart of the server", async () => {
  const running = run(w.add("moved", undefined, slow("moved")));
  await w.marked("moved.began");
  const victim = w.joined.find(({ name }) => name === w.read("moved.began", w.shared).trim());
  victim.running.child.kill("SIGKILL");
  await victim.running;
  await w.server.stop();
  await w.server.start();
  w.mark("moved.go");
  expect((await running).json.landed).toHaveLength(1);
  expect(w.read("moved.began", w.shared).trim()).not.toBe(victim.name);
}, 120_000);

test("outside a clone a machine makes its own, and leaves on Ctrl-C", async () => {
  const flags = ["--temporal", w.server.address, "--remote", `file://${w.base}/remote.git`];
  const joining = w.keiyaku(["join", ...flags, "-C", w.home, "--json"]);
  let out = "";
  joining.child.stdout.on("data", (chunk) => (out += chunk));
  await until(() => out.includes('"joined"'), 60_000);
  joining.child.kill("SIGINT");
  expect((await joining).code).toBe(0);
  expect(existsSync(join(w.env.KEIYAKU_HOME ?? join(w.home, ".keiyaku"), "clones"))).toBe(true);
});

test("bad settings are refused, and no password is printed", async () => {
  const joinWith = (...args) => w.keiyaku(["join", "--temporal", w.server.address, ...args]);
  expect((await joinWith("--remote=-x")).err).toContain("cannot start with");
  expect((await joinWith("--remote", "ext::true")).err).toContain("cannot start with");
  expect((await joinWith("--remote", "origin", "--namespace", "none")).err).toContain("no namespace none");
  const { err } = await joinWith("--remote", `http://me:hunter2@${w.server.address}/a.git`);
  expect(err).toContain("The git remote http://127.0.0.1");
  expect(err).not.toContain("hunter2");
});

test("with no machine a run says so, and waits until it is stopped", async () => {
  for (const { running } of w.joined) running.child.kill("SIGINT");
  await Promise.all(w.joined.map(({ running }) => running));
  const running = run(w.add("alone"));
  await until(() => running.log.includes("No machine has joined"), 30_000);
  running.child.kill("SIGINT");
  expect((await running).json.landed).toEqual([]);
  expect(carried()).toBe("");
});
