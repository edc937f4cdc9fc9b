// Measures the built program against its budgets. docs/speed.md describes the method and the scenario files.
import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PEERS } from "./peers.js";
import { figuresText, machine, median, rowsOf, withResult } from "./report.js";
import { makeStage } from "./stage.js";

const SCENARIOS = new URL("scenarios/", import.meta.url);
const files = readdirSync(SCENARIOS).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
const nameOf = (file) => file.replace(/^\d+-|\.js$/g, "");
const PAGE = new URL("../docs/speed.md", import.meta.url);

function readPeer(text) {
  const [, name, path] = /^(.*?)=(.+)$/.exec(text) ?? [];
  if (!Object.hasOwn(PEERS, name))
    throw new Error(`--peer takes NAME=PATH, with one of ${Object.keys(PEERS).join(", ")}.`);
  if (!existsSync(path)) throw new Error(`There is no program at ${path}.`);
  return [name, realpathSync(path)];
}

function readOptions() {
  const { values, positionals: names } = parseArgs({
    allowPositionals: true,
    options: {
      node: { type: "string", multiple: true, default: [] },
      peer: { type: "string", multiple: true, default: [] },
      runs: { type: "string" },
      write: { type: "boolean" },
    },
  });
  const unknown = names.find((name) => !files.map(nameOf).includes(name));
  if (unknown) throw new Error(`There is no scenario "${unknown}".`);
  if (!/^[1-9]\d*$/.test(values.runs ?? "1")) throw new Error("--runs takes a positive whole number.");
  return {
    chosen: files.filter((file) => names.length === 0 || names.includes(nameOf(file))),
    nodes: [process.execPath, ...values.node.map((path) => resolve(path))],
    peers: values.peer.map(readPeer),
    ...(values.runs && { runs: Number(values.runs) }),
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

async function measureScenario({ title, prepare, section }, given) {
  if (section) return { text: await section(given) };
  const [stage, options] = [makeStage(), { runs: 21, ...given }];
  try {
    const results = [prepare(stage)].flat().map((work) => measureWork(stage, { title, ...work }, options));
    const samples = results.some(({ times }) => times) ? `medians of ${options.runs} runs` : "one run";
    return { rows: rowsOf(results, options.nodes), note: `${samples} on ${machine()}.` };
  } finally {
    stage.remove();
  }
}

let options;
try {
  options = readOptions();
} catch (error) {
  const names = files.map(nameOf).join("|");
  console.error(
    `${error.message}\nUsage: npm run bench -- [${names}]... [--node PATH]... [--peer NAME=PATH]... [--runs N] [--write]`,
  );
  process.exit(2);
}
const figures = new Map();
for (const file of options.chosen) {
  const name = nameOf(file);
  console.error(`Measuring ${name}`);
  const result = await measureScenario(await import(new URL(file, SCENARIOS)), options);
  if (result.rows) figures.set(name, result);
  else if (result.text) console.log(`${result.text}\n`);
  else continue;
  // At once, so that a later failure or Ctrl-C loses no figure.
  if (options.write) writeFileSync(PAGE, withResult(readFileSync(PAGE, "utf8"), name, result, files.map(nameOf)));
}
if (figures.size > 0) console.log(figuresText(figures));
