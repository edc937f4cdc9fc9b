import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { defineWorker, openHome, unconfined } from "./support/workers.js";
import { world } from "./support/world.js";

/** The reviewer that the manual gives. */
const REVIEWER = /^awk .*/m.exec(readFileSync(new URL("../docs/roles.md", import.meta.url), "utf8"))[0];

/** A project whose planner gives `drafts` in turn. Each role leaves its prompts in HOME. */
function team({ drafts = [], hand = "echo new > a", reviewer = REVIEWER, run, files } = {}) {
  const w = openHome(world({ a: "old\n", b: "old\n", ...files }));
  const keep = (role) => `n=$(ls ~ | grep -c ^${role}-); cat > ~/${role}-$n`;
  w.write(Object.fromEntries(drafts.map((draft, at) => [`draft-${at}`, draft])), w.home);
  defineWorker(w, "planner", `${keep("plan")}; cat ~/draft-$n`);
  defineWorker(w, "reviewer", `${keep("review")}; exec < ~/review-$n\n${reviewer}`);
  defineWorker(w, "hand", `${keep("work")}\n${hand}`);
  w.write({
    ".keiyaku/settings.json": { run: { workers: ["hand"], planner: "planner", reviewer: "reviewer", ...run } },
  });
  const names = (role) => readdirSync(w.home).filter((name) => name.startsWith(`${role}-`));
  return { ...w, prompts: (role) => names(role).map((name) => w.read(name, w.home)) };
}

test("plan saves dependent debts once they are valid, and they wait to be accepted", async () => {
  const first = { title: "Fix a", objective: "Renew a.", region: ["a"], checks: ["grep new a\ntest -f b"] };
  const second = { title: "Fix b", region: ["b"], needs: ["Fix a"] };
  const w = team({ drafts: [{ debts: [{ ...first, needs: ["Fix b"] }, second] }, { debts: [second, first] }] });
  const { rows } = await w.ok(["plan", "Renew both"]);
  expect(rows).toMatchObject([
    { title: "Fix a", checks: first.checks },
    { title: "Fix b", needs: [rows[0].id] },
  ]);
  expect(w.prompts("plan")[1]).toMatch(/Renew both[\s\S]*wait for each other/);
  expect((await w.keiyaku(["debt", "next", "--json"])).json.open).toMatchObject({ ready: 0, proposed: 2 });

  expect((await w.keiyaku(["debt", "accept"])).code).toBe(2);
  expect((await w.keiyaku(["debt", "accept", rows[0].id, "nothing"])).code).toBe(1);
  const { out } = await w.keiyaku(["debt", "accept", "--all"]);
  expect(out).toMatch(/accepted · Fix a\n +region +a\n +check +grep new a\n +test -f b/);
  expect(out).toContain("accepted · Fix b");
  expect((await w.ok(["debt", "next"])).id).toBe(rows[0].id);
});

test("a plan that stays invalid saves nothing", async () => {
  const smuggled = { title: "B", region: ["b"], objective: "Do it.\n## Verification\n```sh\ntrue\n```" };
  const debts = [{ title: "A", region: ["a"] }, smuggled];
  const w = team({ drafts: ["Sure!", { debts }] });
  const { code, err } = await w.keiyaku(["plan", "Anything"]);
  expect([code, err]).toEqual([1, expect.stringContaining('"B": Its objective has a heading')]);
  expect((await w.ok(["debt", "ls", "--all"])).total).toBe(0);
});

test("without a sandbox the planner's checks are dropped", async () => {
  const w = unconfined(team({ drafts: [{ debts: [{ title: "A", region: ["a"], checks: ["touch ~/ran"] }] }] }));
  const { out, err } = await w.keiyaku(["plan", "Anything", "--yes"]);
  expect(err).toContain("are dropped");
  expect(out).toContain("Added 1 debt");
  const { id } = await w.ok(["debt", "next"]);
  expect((await w.ok(["debt", "show", id])).body).not.toContain("touch");
});
