// Checks that imports in src/ only point down this list. Folders on one floor may import each other.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const floors = [
  ["cli", "mcp", "board", "hosts"],
  ["index.ts", "sdk"],
  ["text"],
  ["operations"],
  ["cluster", "demo"],
  ["fleet", "setup"],
  ["contracts", "workers"],
  ["debts", "loop"],
  ["git", "store"],
  ["system"],
  ["core"],
];
const floorOf = (path) => floors.findIndex((floor) => floor.includes(path.split("/")[0]));
const isVerb = (path) => /^operations\/[^/]+\//.test(path) && !/\/(table|inputs)\.ts$/.test(path);
const impure = /^node:(fs|child_process|net|http|os|sqlite)/;

function faultOf(file, specifier) {
  if (file.startsWith("core/") && impure.test(specifier)) return "core is pure";
  if (!specifier.startsWith(".")) return undefined;
  const imported = posix.join(posix.dirname(file), specifier);
  if (floorOf(imported) < floorOf(file)) return "imports point down";
  if (isVerb(file) && isVerb(imported)) return "operations do not call each other";
  return undefined;
}

for (const entry of readdirSync("src", { recursive: true })) {
  const file = entry.replaceAll("\\", "/");
  if (!/(?<!\.d)\.tsx?$/.test(file)) continue;
  const source = readFileSync(`src/${file}`, "utf8");
  const faults = [...source.matchAll(/(?:^import |^(?:import|export|\}).* from |\bimport\()"([^"]+)"/gm)]
    .map(([, specifier]) => [specifier, faultOf(file, specifier)])
    .filter(([, fault]) => fault)
    .map(([specifier, fault]) => `imports ${specifier}, but ${fault}`);
  if (floorOf(file) < 0) faults.push("is on no floor of scripts/layers.js");
  for (const fault of faults) {
    console.error(`src/${file} ${fault}`);
    process.exitCode = 1;
  }
}
