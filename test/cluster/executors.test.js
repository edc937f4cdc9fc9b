import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { SATISFIED } from "../support/fleet.js";
import { until } from "../support/world.js";
import { awaiting, KEY, rig } from "./rig.js";

const AGENT = join(import.meta.dirname, "../support/acp-agent.js");
const files = { conflict: "old\n", ".keiyaku/akumas/rare.md": "---\nprovider: acp\ncommand: [rare]\n---\n" };
/** Only the second machine has the program of the worker `rare`. */
function equip({ name, write, bin }) {
  if (name === "m2")
    write({ rare: `#!/bin/sh\necho new $MACHINE > \${KEIYAKU_DEBT#debt/}\nexec node ${AGENT}\n` }, bin);
}

// One rig serves all the tests of an executor, since machines are slow to join. Each test has a debt of its own.
describe.each([
  ["local", 0, /^coordinator$/],
  ["temporal", 3, /^m\d$/],
])("%s", (_, machines, where) => {
  let w;
  beforeAll(async () => {
    w = await rig({ machines, files, equip });
  });
  afterAll(() => w?.end());
  beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(w.logs())));

  const finished = async (running) => {
    const result = await running;
    expect(result.out, result.err).toContain('"needsPerson"');
    if (machines) expect(w.strayRefs()).toEqual([]);
    return result.json;
  };
  const run = (debt, ...more) => finished(w.run(debt, "--worker", "hand", ...more));
  const landed = (attempts, worker = "hand") => ({ landed: [{ attempts, worker }], needsPerson: [], unfinished: [] });
  /** The call that `status` shows as running. */
  const running = () => until(async () => /\baku\/[\w/-]+/.exec(runningIn(await w.ok(["status"])))?.[0]);
  const runningIn = (value) => {
    if (!value || typeof value !== "object") return "";
    return value.state === "running" && value.worker ? value.id : Object.values(value).map(runningIn).join(" ");
  };

  test("a debt lands, worked on and checked where the executor is", async () => {
    const check = `grep -q new plain && echo $MACHINE >> ${w.shared}/checked`;
    const debt = w.add("plain", { hand: "echo new $MACHINE > $f" }, check);
    expect(await run(debt)).toMatchObject(landed(1));
    expect(w.calls("plain")).toMatchObject([{ machine: expect.stringMatching(where) }]);
    expect(w.read("plain")).toBe(`new ${w.calls("plain")[0].machine}\n`);
    for (const machine of w.read("checked", w.shared).trim().split("\n")) expect(machine).toMatch(where);
  });

  test("a retry carries the evidence and the earlier work", async () => {
    const debt = w.add("retry", { hand: "if [ -e $f ]; then echo new >> $f; else echo half > $f; fi" });
    expect(await run(debt)).toMatchObject(landed(2));
    expect(w.brief("retry")).toContain("retry holds half");
    expect(w.read("retry")).toBe("half\nnew\n");
  });

  test("a stray change is refused and kept, and the next worker starts clean", async () => {
    const debt = w.add("stray", { hand: "echo new | tee $f outside", strong: "echo new >> $f" });
    expect(await run(debt, "strong", "--attempts", "2")).toMatchObject(landed(2, "strong"));
    expect(w.brief("stray")).toMatch(/Region.*\boutside\b/s);
    expect(w.git(["show", `${/refs\/keiyaku\/\S*\w/.exec(w.brief("stray"))[0]}:outside`])).toBe("new");
    expect([w.read("stray"), existsSync(join(w.root, "outside"))]).toEqual(["new\n", false]);
  });

  test("a conflict is handed back as a started merge, at no cost", async () => {
    const first = `touch $shared/began; ${awaiting("moved")}; echo new >> $f`;
    const hand = `if grep -q '^<<<<<<<' $f; then printf 'mine\\nnew\\n' > $f; else ${first}; fi`;
    const result = run(w.add("conflict", { hand }), "--attempts", "1");
    await w.marked("began");
    w.commit({ conflict: "mine\n" });
    w.mark("moved");
    expect(await result).toMatchObject(landed(1));
    expect(w.brief("conflict")).toContain("A merge of main is started");
    expect(w.read("conflict")).toBe("mine\nnew\n");
  });

  test("a reviewer sees the work and cannot change it", async () => {
    const eye = `echo meddled >> $f; cat $f > $shared/seen; ${SATISFIED}`;
    expect(await run(w.add("review", { hand: "echo new > $f", eye }), "--reviewer", "eye")).toMatchObject(landed(1));
    expect(w.calls("review")[1]).toMatchObject({ worker: "eye", machine: expect.stringMatching(where) });
    expect([w.read("seen", w.shared), w.read("review")]).toEqual(["new\n", "new\n"]);
  });

  test("status shows the worker, and tell steers it", async () => {
    const hand = `case $brief in *"Say when"*) echo new >> $f;; *) echo half > $f; touch $shared/idle; ${awaiting("never")};; esac`;
    const result = run(w.add("steer", { hand }), "--attempts", "1");
    await w.marked("idle");
    const call = await running();
    expect((await w.keiyaku(["status"])).out).toContain(call);
    await w.ok(["tell", call, "Say when", "--interrupt"]);
    expect(await result).toMatchObject(landed(1));
    expect(w.read("steer")).toBe("half\nnew\n");
  });

  test("kill ends the worker and keeps its work", async () => {
    const result = run(w.add("killed", { hand: `echo half > $f; touch $shared/busy; ${awaiting("never")}` }));
    await w.marked("busy");
    await w.ok(["kill", await running()]);
    const { needsPerson } = await result;
    expect(needsPerson).toMatchObject([{ cause: "set-aside" }]);
    expect(w.git(["show", `${needsPerson[0].kept}:killed`])).toBe("half");
    expect(w.calls("killed")).toHaveLength(1);
  });

  test("a token budget stops the run, and the next run has the work", async () => {
    const spend = `echo half > $f; echo "$KEIYAKU_REPORT" '{"inputTokens":600}' >&2; ${awaiting("never")}`;
    const debt = w.add("budget", { hand: `if [ -e $f ]; then echo new >> $f; else ${spend}; fi` });
    const stopped = await run(debt, "--tokens", "500");
    expect(stopped).toMatchObject({ landed: [], stopped: { code: "exhausted" }, spent: { tokens: 600 } });
    expect(await run(debt)).toMatchObject(landed(1));
    expect(w.read("budget")).toBe("half\nnew\n");
  });

  test("workers and checks cannot write to their machine's home", async () => {
    const debt = w.add("confined", { hand: "touch $HOME/left; echo new > $f" }, "touch $HOME/left || true");
    expect(await run(debt)).toMatchObject(landed(1));
    expect([w, ...w.joined].filter(({ home }) => existsSync(join(home, "left")))).toEqual([]);
  });

  test.runIf(machines)("a machine takes only work for the providers that it has", async () => {
    const names = ["rare1", "rare2", "rare3"];
    const result = await finished(w.run(...names.map((name) => w.add(name)), "--worker", "rare", "--jobs", "3"));
    expect(result).toMatchObject({ landed: names.map(() => ({ attempts: 1 })), stopped: null });
    expect(names.map((name) => w.read(name))).toEqual(names.map(() => "new m2\n"));
  });

  test.runIf(machines)("no key from any environment is in any history", async () => {
    const hand = `[ "$OPENAI_API_KEY $TEMPORAL_API_KEY" = "${KEY}-$MACHINE " ] && echo new > $f`;
    expect(await run(w.add("keyed", { hand }))).toMatchObject(landed(1));
    const histories = (await w.server.histories()).join("\n");
    expect(histories).toContain("debt/keyed");
    expect(histories.split("\n").filter((line) => line.includes(KEY))).toEqual([]);
  });
});
