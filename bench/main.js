// Measures the built program against its budgets. docs/speed.md describes the method and the scenario files.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { report, writeReport } from "./report.js";
import { makeStage } from "./stage.js";

const SCENARIOS = new URL("scenarios/", import.meta.url);
const files = readdirSync(SCENARIOS).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
const nameOf = (file) => file.replace(/^\d+-|\.js$/g, "");
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function readOptions() {
  const { values, positionals: names } = parseArgs({
    allowPositionals: true,
    options: {
      node: { type: "string", multiple: true, default: [] },
      runs: { type: "string", default: "21" },
      write: { type: "boolean" },
    },
  });
  const unknown = names.find((name) => !files.map(nameOf).includes(name));
  if (unknown) throw new Error(`There is no scenario "${unknown}".`);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a positive whole number.");
  if (values.write && names.length > 0) throw new Error("--write replaces the whole table, so it takes no names.");
  return {
    chosen: files.filter((file) => names.length === 0 || names.includes(nameOf(file))),
    nodes: [process.execPath, ...values.node.map((path) => resolve(path))],
    runs: Number(values.runs),
    write: values.write,
  };
}

function measureWork(stage, { title, budgets, sample, counts, once, served, rows }, { nodes, runs }) {
  if (rows) return { title, budgets, rows };
  if (once) return { title, budgets, once: once() };
  if (served) {
    const baseline = (node) => median(Array.from({ length: runs }, () => stage.baseline(node)));
    return {
      title,
      budgets,
      times: nodes.map((node) => ({ ms: median(served(node, runs)), baseline: baseline(node) })),
    };
  }
  if (!sample) return { title, budgets, counts };
  const round = () => nodes.map((node) => ({ baseline: stage.baseline(node), ms: stage.measure(sample, node).ms }));
  // The first round fills the compile cache and the file cache.
  const rounds = Array.from({ length: runs + 1 }, round).slice(1);
  const times = nodes.map((_, index) => ({
    ms: median(rounds.map((one) => one[index].ms)),
    baseline: median(rounds.map((one) => one[index].baseline)),
  }));
  const peaks = budgets.memory && nodes.map((node) => stage.peak(sample, node));
  return { title, budgets, times, peaks, counts: stage.count(sample) };
}

function measureScenario({ title, prepare }, options) {
  const stage = makeStage();
  try {
    return [prepare(stage)].flat().map((work) => measureWork(stage, { title, ...work }, options));
  } finally {
    stage.remove();
  }
}

let options;
try {
  options = readOptions();
} catch (error) {
  const names = files.map(nameOf).join("|");
  console.error(`${error.message}\nUsage: npm run bench -- [${names}]... [--node PATH]... [--runs N] [--write]`);
  process.exit(2);
}
const results = [];
for (const file of options.chosen) {
  console.error(`Measuring ${nameOf(file)}`);
  results.push(...measureScenario(await import(new URL(file, SCENARIOS)), options));
}
const text = report(results, options.nodes, options.runs);
console.log(text);
if (options.write) writeReport(text);
