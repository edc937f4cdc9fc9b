import fc from "fast-check";
import { expect, test } from "vitest";
import { deal, terms } from "./support/deal.js";
import { world } from "./support/world.js";

const STEPS = 70;
const VERBS =
  "edit spoil deliver deliver deliver verify verify train approve approve approve reject amend move close rewind abandon";
const GATES = [["reviewed", "verified"], ["verified"], ["reviewed"]];

/** The model knows only the commands that were typed and what git says, never the journal or a receipt. */
async function play(seed) {
  const w = world({ door: "open\n" });
  const start = w.git(["rev-parse", "main"]);
  const live = [];
  let serial = 0;
  let landings = 0;
  const tip = () => w.git(["rev-parse", "main"]);
  const treeOf = (commit) => w.git(["rev-parse", `${commit}^{tree}`]);
  const head = (c) => w.git(["rev-parse", "HEAD"], c.worktree);
  const changes = (range) => w.git(["diff", "--raw", "--no-renames", "--no-abbrev", range]).split("\n");
  const merged = (ours, theirs) => {
    try {
      return w.git(["merge-tree", "--write-tree", ours, theirs]);
    } catch {
      return "conflict";
    }
  };
  const script = (c) => `grep -q ok ${c.file} && grep -q open door # ${c.version}`;
  const passes = (c, tree) =>
    /ok/.test(w.git(["show", `${tree}:${c.file}`])) && /open/.test(w.git(["show", `${tree}:door`]));
  const edit = (c, word) => w.commit({ [c.file]: `${word} ${serial++}\n` }, c.worktree);
  const review = (satisfied) => (c) => {
    const commit = c.delivery ?? head(c);
    c.reviews.unshift({ satisfied, version: c.version, commit, saw: changes(`main...${commit}`) });
    return ["review", c.id, satisfied ? "--satisfied" : "--unsatisfied"];
  };
  const verbs = {
    edit: (c) => void edit(c, "ok"),
    spoil: (c) => void edit(c, "bad"),
    move: () => void w.commit({ door: `open ${serial++}\n` }),
    close: () => void w.commit({ door: `shut ${serial++}\n` }),
    rewind: () => void (tip() !== start && w.git(["reset", "-q", "--hard", "HEAD~"])),
    approve: review(true),
    reject: review(false),
    train: () => ["verify", "--all"],
    deliver(c) {
      if (merged("main", head(c)) !== "conflict") c.delivery = head(c);
      return ["deliver", c.id];
    },
    verify(c) {
      c.runs.add(`${c.version} ${merged("main", head(c))}`);
      return ["verify", c.id];
    },
    amend(c) {
      c.version++;
      w.write({ "terms.md": terms(c.file, { checks: [script(c)] }) }, w.base);
      return ["amend", c.id, `${w.base}/terms.md`];
    },
    abandon(c) {
      live.splice(live.indexOf(c), 1);
      return ["abandon", c.id];
    },
  };

  const step = fc.tuple(fc.constantFrom(...VERBS.split(" ")), fc.nat(1), fc.constantFrom(...GATES));
  for (const [verb, which, gates] of fc.sample(step, { seed, numRuns: STEPS, unbiased: true })) {
    while (live.length < 2) {
      const c = { file: `file${serial++}`, version: 0, gates, reviews: [], runs: new Set() };
      const { id, worktree } = await deal(w, c.file, { checks: [script(c)], flags: ["--gates", gates.join()] });
      live.push(Object.assign(c, { id, worktree }));
      edit(c, "ok");
    }
    const args = verbs[verb](live[which]);
    if (!args) continue;
    const before = tip();
    const { code, err } = await w.keiyaku(args);
    expect(code, `${args.join(" ")}: ${err}`).toBeLessThan(2);
    if (verb === "amend") expect(err).toBe("");
    const top = treeOf("main");
    for (const commit of w
      .git(["rev-list", "--reverse", `${before}..main`])
      .split("\n")
      .filter(Boolean)) {
      const c = live.find(({ id }) => w.git(["log", "-1", "--format=%B", commit]).includes(id));
      expect(treeOf(commit)).toBe(merged(`${commit}~`, c.delivery));
      const verdict = c.reviews.find(({ version, commit }) => version === c.version && commit === c.delivery);
      if (c.gates.includes("reviewed")) {
        expect(verdict?.satisfied).toBe(true);
        expect(verdict.saw).toEqual(expect.arrayContaining(changes(`${commit}~..${commit}`)));
      }
      if (c.gates.includes("verified")) {
        expect(passes(c, top)).toBe(true);
        if (verb === "train") c.runs.add(`${c.version} ${top}`);
        expect([...c.runs]).toContain(`${c.version} ${top}`);
      }
      live.splice(live.indexOf(c), 1);
      landings++;
    }
    // A train also leaves evidence with a lone member that it does not land.
    if (verb === "train")
      for (const c of live) if (c.delivery) c.runs.add(`${c.version} ${merged("main", c.delivery)}`);
    expect([w.git(["merge-base", before, "main"]), w.git(["status", "--porcelain"])]).toEqual([before, ""]);
  }
  return landings;
}

test("the target moves only to a tree with current evidence for every gate", async () => {
  const landings = await Promise.all([1, 2, 3].map(play));
  expect(landings.reduce((sum, one) => sum + one)).toBeGreaterThan(5);
}, 400_000);
