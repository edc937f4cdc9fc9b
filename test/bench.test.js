import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { readFigures, withResult } from "../bench/report.js";
import { uncovered } from "../bench/verbs.js";
import { programs } from "../src/cli/programs.ts";

const bench = (...args) => spawnSync(process.execPath, ["bench/main.js", ...args], { encoding: "utf8" });

test("prints the chosen row beside its budget, and skips peers when none is given", () => {
  const { stdout, stderr } = bench("help", "peers", "--runs", "1");
  expect(stdout).toMatch(/`--help` +\| Time +\| 1\.5× +\| [\d.]+× \(\d+ ms\)[^|]*\|\n\n- `help`: medians/);
  expect(stderr).toContain("Skipped");
});

test.each([
  [["helq"], 'no scenario "helq"'],
  [["--peer", "other=bench"], "one of backlog"],
  [["--peer", "backlog=missing"], "no program at missing"],
])("refuses %j", (args, why) => {
  expect(bench(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
});

test("every verb is measured, or listed with a reason", () => {
  const verbsOf = ({ areas }) => areas.flatMap(({ verbs }) => Object.keys(verbs));
  const verbs = [...verbsOf(programs.keiyaku), ...verbsOf(programs.kkachi).map((verb) => `kkachi ${verb}`)];
  expect(uncovered([...verbs, "novel"])).toEqual(["novel"]);
});

test("writing a scenario replaces its own figures and no others", () => {
  const blank = "Top\n<!-- figures -->\n<!-- /figures -->\n<!-- peers -->\n<!-- /peers -->\nEnd\n";
  const result = (node, time, note) => ({ rows: [{ Work: "w", [node]: time }, { [node]: "2" }], note });
  const page = [
    ["run", result("Node 20", "slow", "here.")],
    ["help", result("Node 24", "old", "here.")],
    ["peers", { text: "Costs $& more" }],
    ["help", result("Node 24", "new", "there: idle.")],
  ].reduce((text, [name, one]) => withResult(text, name, one, ["help", "run"]), blank);
  expect([...readFigures(page)]).toMatchObject([
    ["help", result("Node 24", "new", "there: idle.")],
    ["run", result("Node 20", "slow", "here.")],
  ]);
  expect(page).toMatch(/^Top\n.*Costs \$& more.*End\n$/s);
});
