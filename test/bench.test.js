import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const bench = (...args) => spawnSync(process.execPath, ["bench/main.js", ...args], { encoding: "utf8" });

test("prints the chosen row beside its budget, with a column for each Node", () => {
  const { stdout } = bench("help", "--runs", "1", "--node", process.execPath);
  expect(stdout).toMatch(/`--help` +\| Time +\| 1\.5× +(\| [\d.]+× \(\d+ ms\)[^|]*){2}\|\n\nMedians/);
});

test.each([
  [["helq"], 'no scenario "helq"'],
  [["help", "--write"], "whole table"],
])("refuses %j", (args, why) => {
  expect(bench(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
});
