import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem, type } from "node:os";

const PAGE = new URL("../docs/speed.md", import.meta.url);
const COUNTS = { git: "Git processes", bytes: "Bytes of text", runs: "Check runs", runsOneBad: "Check runs, one bad" };

const versionOf = (program) => /\d+(\.\d+)+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))[0];

/** A Markdown table, padded to read well in a terminal too, and the machine that it was measured on. */
export function report(results, nodes, runs) {
  const judged = (value, budget, text) => (value > budget ? `${text}, over` : text);
  const rows = results.flatMap(({ title, budgets, times, peaks, counts, once, rows = [] }) => {
    const ratio = ({ ms, baseline }) =>
      judged(ms / baseline, budgets.time, `${(ms / baseline).toFixed(2)}× (${Math.round(ms)} ms)`);
    const absolute = ({ ms }) => judged(ms, budgets.ms, `${Math.round(ms)} ms`);
    const floors = once && once.ms / 1000 / once.floor;
    const single = once && judged(floors, budgets.floors, `${floors.toFixed(2)}× (${(once.ms / 1000).toFixed(1)} s)`);
    return [
      ...rows,
      ...(once ? [[`Time, floor ${once.floor} s`, budgets.floors ? `${budgets.floors}×` : "", single]] : []),
      ...(budgets.time && times ? [["Time", `${budgets.time}×`, ...times.map(ratio)]] : []),
      ...(budgets.ms ? [["Time", `${budgets.ms} ms`, ...times.map(absolute)]] : []),
      ...(peaks
        ? [["Peak memory", `${budgets.memory} MB`, ...peaks.map((mb) => judged(mb, budgets.memory, `${mb} MB`))]]
        : []),
      ...Object.entries(COUNTS)
        .filter(([key]) => key in budgets)
        .map(([key, label]) => [label, `${budgets[key]}`, judged(counts[key], budgets[key], `${counts[key]}`)]),
    ].map((row, at) => [at === 0 ? title : "", ...row]);
  });
  const head = ["Work", "Measure", "Budget", ...nodes.map((node) => `Node ${versionOf(node)}`)];
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  const table = [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${table}\n\nMedians of ${runs} runs on ${hardware}, ${type()} ${process.arch}, git ${versionOf("git")}.`;
}

export function writeReport(text) {
  const figures = /(?<=<!-- figures -->\n).*(?=<!-- \/figures -->)/s;
  writeFileSync(
    PAGE,
    readFileSync(PAGE, "utf8").replace(figures, () => `${text}\n`),
  );
}
