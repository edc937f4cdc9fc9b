import { expect, test } from "vitest";
import { defineWorker, openHome } from "../support/workers.js";
import { world } from "../support/world.js";

const terms = (title) => `# ${title}

## Objective
Greet politely.

## Region
- src/**

## Verification
\`\`\`sh
grep hello src/a.txt
\`\`\`
`;

const bind = (w, title = "Greet") => w.ok(["bind", "-"], { input: terms(title) });

test("a worker gets the brief, the worktree and its variables, and commits there from inside a git hook", async () => {
  const w = openHome(
    world({ "src/a.txt": "hi\n", ".keiyaku/settings.json": { checks: { suite: { run: "test -d src" } } } }),
  );
  defineWorker(w, "doer", 'cat > "$HOME/brief"; echo hello > src/a.txt; git commit -qam Greet; env');
  const { id, worktree } = await bind(w);
  const before = w.git(["rev-parse", "HEAD"]);
  const git = { GIT_DIR: `${w.root}/.git`, GIT_WORK_TREE: w.root, GIT_INDEX_FILE: `${w.root}/.git/index` };
  const call = await w.ok(["call", "doer", "Be quick.", "--contract", id], { env: { ...git, KEIYAKU_DEBT: "stale" } });

  expect(call).toMatchObject({ state: "done", contract: id, readonly: false, title: "Greet" });
  const env = Object.fromEntries(call.answer.split("\n").map((line) => line.split("=")));
  expect(env).toMatchObject({ PWD: worktree, KEIYAKU_WORKER: call.id, KEIYAKU_CONTRACT: id, KEIYAKU_ATTEMPT: "1" });
  expect(Number(env.KEIYAKU_PORT)).toBeGreaterThan(1023);
  expect([...Object.keys(git), "KEIYAKU_DEBT"].filter((name) => name in env)).toEqual([]);
  expect([w.git(["log", "-1", "--format=%s"], worktree), w.git(["rev-parse", "HEAD"])]).toEqual(["Greet", before]);
  expect(w.read("brief", w.home)).toMatch(
    /````markdown\n# Greet.*Greet politely.*src\/\*\*.*Leave alone.*grep hello.*"suite".*test -d src.*Be quick\.\n$/s,
  );
});

test("the contract is the flag's, else the folder's, else the prompt's, and must have its worktree", async () => {
  const w = world();
  defineWorker(w, "idle", "true");
  const [a, b] = [await bind(w, "One"), await bind(w, "Two")];
  const entered = async (args, cwd) => (await w.ok(["call", "idle", ...args], { cwd })).contract;
  expect(await entered(["--contract", b.id], a.worktree)).toBe(b.id);
  expect(await entered([`Like ${b.id}`], a.worktree)).toBe(a.id);
  expect(await entered([`Do ${b.id}, yes ${b.id}.`])).toBe(b.id);
  const refused = async (prompt) => (await w.keiyaku(["call", "idle", prompt, "--json"])).json.error.code;
  expect(await refused(`${a.id} and ${b.id}`)).toBe("ambiguous");
  w.write({ [a.worktree]: null });
  expect(await refused(a.id)).toBe("worktree-not-ready");
});
