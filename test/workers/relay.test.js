import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { alive, defineWorker, openHome, pidsIn, unconfined } from "../support/workers.js";
import { until, world } from "../support/world.js";

const terms = (title, check) =>
  `# ${title}\n\n## Objective\nDo.\n\n## Region\n- a\n\n## Verification\n\`\`\`sh\n${check}\n\`\`\`\n`;
const bind = (w, title, check = "grep new a") =>
  w.ok(["bind", "-", "--gates", "verified"], { input: terms(title, check) });
const codes = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).error?.code ?? "ok");
const SELF = "keiyaku deliver --include-dirty; keiyaku verify --include-dirty";

test("a worker reads, and acts on its own contract only, with no keiyaku on the user's PATH", async () => {
  const w = world({ a: "old\n" });
  const [own, other] = [await bind(w, "Own", 'grep new a; test -z "$PLANTED"'), await bind(w, "Other")];
  w.write({ [join(w.bin, "keiyaku")]: null });
  defineWorker(
    w,
    "doer",
    `echo new > a
keiyaku status --json
keiyaku review --satisfied --summary Fine --json
env -i "$(command -v keiyaku)" -C ${w.root} abandon ${own.id} --json
KEIYAKU_CONTRACT=${other.id} keiyaku deliver ${other.id} --json
keiyaku verify --all --json
keiyaku deliver --include-dirty --json
PLANTED=1 keiyaku verify --include-dirty --json`,
  );
  const { answer } = await w.ok(["call", "doer", "--contract", own.id]);
  expect(codes(answer)).toEqual(["ok", ...Array(4).fill("not-for-workers"), "ok", "ok"]);
  expect(JSON.parse(answer.split("\n")[0]).id).toBe(own.id);
  expect(w.read("a")).toBe("new\n");
});

test("the supervisor refuses what a raw request may not do, and a read-only worker only reads", async () => {
  const w = world();
  w.write({
    [join(w.home, "raw.cjs")]: `const ask = (line) => new Promise((done) => {
  const socket = require("net").connect(process.env.KEIYAKU_RELAY).on("close", done);
  socket.on("data", (data) => process.stdout.write(data)).write(line + "\\n");
});
(async () => {
  await ask('{"verb":"abandon","input":{}}');
  await ask('{"verb":"debt add","input":{"title":"X"},"readonly":false}');
  await ask("nonsense");
  await ask("x".repeat(3 << 20));
})();`,
  });
  defineWorker(w, "reader", 'node "$HOME/raw.cjs"; keiyaku debt ls --json');
  const { answer } = await w.ok(["call", "reader", "Look"]);
  expect(codes(answer)).toEqual(["not-for-workers", "not-for-workers", "usage", "too-large", "ok"]);
});

test("a check only reads its own project, and is free in another", async () => {
  const w = openHome(world({ a: "old\n" }));
  const check = `{ keiyaku -C ${w.root} debt ls --json; keiyaku -C ${w.root} debt add X --json || true
cd "$HOME"; git init -q other; keiyaku -C other debt add Y --check true --json; } > "$HOME/said"`;
  const { id, worktree } = await bind(w, "Own", check);
  w.commit({ a: "new\n" }, worktree);
  await w.ok(["verify", id]);
  expect(codes(w.read("said", w.home))).toEqual(["ok", "not-for-workers", "ok"]);
});

test("ending a worker's command cancels its check", async () => {
  const w = unconfined(world({ a: "old\n" }));
  const { id } = await bind(w, "Own", 'echo $$ > "$HOME/check"; sleep 60');
  defineWorker(w, "doer", 'echo new > a; keiyaku verify --include-dirty & echo $! > "$HOME/asker"; sleep 60');
  const call = await w.ok(["call", "doer", "--contract", id, "--detach"]);
  const [[check], [asker]] = [await pidsIn(w, "check"), await pidsIn(w, "asker")];
  process.kill(asker, "SIGKILL");
  await until(() => !alive(check));
  expect((await w.ok(["kill", call.id])).rows).toMatchObject([{ state: "killed" }]);
});

describe("in a run", () => {
  async function run(script, check, gates = "verified") {
    const w = openHome(world({ a: "old\n" }));
    defineWorker(w, "doer", script);
    await w.ok(["debt", "add", "Fix a", "--region", "a", "--check", check]);
    return { w, ...(await w.keiyaku(["run", "--worker", "doer", "--gates", gates, "--json"])) };
  }

  test.each(["verified", ""])("a check that was green proves nothing under --gates '%s'", async (gates) => {
    const { w, json } = await run(`echo new > a; { ${SELF}; } > "$HOME/said"`, "test -f a", gates);
    expect(w.read("said", w.home)).toContain("no check that you wrote fails");
    expect(json).toMatchObject({ landed: [], needsPerson: [{ cause: "review" }] });
    expect(w.read("a")).toBe("old\n");
  });

  test("work that its worker landed counts though the worker then crashes, and later edits are kept", async () => {
    const { w, json, out, code } = await run(
      `echo new > a; ${SELF}; echo later >> a; pwd > "$HOME/tree"; exit 1`,
      "grep new a",
    );
    expect(json).toMatchObject({ landed: [{ attempts: 1 }], needsPerson: [] });
    expect([code, w.read("a")]).toEqual([0, "new\n"]);
    expect(w.git(["show", `${/refs\/keiyaku\/kept\/[\w-]+/.exec(out)[0]}:a`])).toBe("new\nlater");
    expect(existsSync(w.read("tree", w.home).trim())).toBe(false);
  });

  test("a worker's debt has no checks, and waits until someone accepts it", async () => {
    const script = `echo new > a; exec > "$HOME/said"
keiyaku debt add One --check true --json
printf '# verification\\r\\n~~~sh\\r\\ntrue\\r\\n~~~' | keiyaku debt add Two --body - --json
keiyaku debt add Three --json
keiyaku debt accept three --json
git init -q "$HOME/other"; keiyaku -C "$HOME/other" debt add Four --check true --json`;
    const { w, json } = await run(script, "grep new a");
    expect(codes(w.read("said", w.home))).toEqual([
      "not-for-workers",
      "not-for-workers",
      "ok",
      "not-for-workers",
      "ok",
    ]);
    expect(json.needsPerson).toMatchObject([{ title: "Three", cause: "proposed", contract: null }]);
    expect((await w.keiyaku(["status"])).out).toContain("1 proposed");
    const [{ id }] = (await w.ok(["debt", "accept", json.needsPerson[0].id])).rows;
    expect((await w.ok(["debt", "next"])).id).toBe(id);
  });
});
