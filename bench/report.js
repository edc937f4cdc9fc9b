import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";

const COUNTS = { git: "Git processes", bytes: "Bytes of text", runs: "Check runs", runsOneBad: "Check runs, one bad" };

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const versionOf = (program) => /\d+(\.\d+)+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))[0];

export function machine() {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${type()} ${process.arch}, git ${versionOf("git")}`;
}

/** Markdown, padded to read well in a terminal too. The first row is the head. */
export function table([head, ...rows]) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** A scenario's rows, each a record of cells by column. */
export function rowsOf(results, nodes) {
  const judged = (value, budget, text) => (value > budget ? `${text}, over` : text);
  const head = ["Work", "Measure", "Budget", ...nodes.map((node) => `Node ${versionOf(node)}`)];
  return results.flatMap(({ title, budgets, times, peaks, counts, once, rows = [] }) => {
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
    ].map((row, at) => Object.fromEntries([at === 0 ? title : "", ...row].map((cell, n) => [head[n], cell])));
  });
}

/** The table of budgets. `figures` maps a scenario's name to its `rows` and a `note` on how they were taken. */
export function figuresText(figures) {
  const rows = [...figures].flatMap(([name, { rows }]) =>
    rows.map((row, at) => ({ ...row, Scenario: at === 0 ? `\`${name}\`` : "" })),
  );
  const head = [...new Set(["Scenario", ...rows.flatMap((row) => Object.keys(row).filter((key) => row[key]))])];
  const notes = [...new Set([...figures.values()].map(({ note }) => note))].map((note) => {
    const names = [...figures.keys()].filter((name) => figures.get(name).note === note);
    return `- ${names.map((name) => `\`${name}\``).join(", ")}: ${note}`;
  });
  return `${table([head, ...rows.map((row) => head.map((key) => row[key]))])}\n\n${notes.join("\n")}`;
}

/** The reverse of `figuresText`. */
export function readFigures(text) {
  const lines = text.split(/\r?\n/);
  const cells = (line) =>
    line
      .slice(1, -1)
      .split("|")
      .map((cell) => cell.trim());
  const [head, , ...rows] = lines.filter((line) => line.startsWith("|")).map(cells);
  const figures = new Map();
  let last;
  for (const [name, ...row] of rows) {
    if (name) {
      const note = lines.find((line) => line.startsWith("- ") && line.includes(name))?.replace(/^.*?: /, "");
      last = { rows: [], note };
      figures.set(name.slice(1, -1), last);
    }
    last.rows.push(Object.fromEntries(row.map((cell, n) => [head[n + 1], cell])));
  }
  return figures;
}

/** The page with one scenario's result put in: its own section if it has `text`, or else its rows of the table. */
export function withResult(page, name, result, order) {
  const mark = result.text ? name : "figures";
  return page.replace(new RegExp(`(?<=<!-- ${mark} -->).*(?=<!-- /${mark} -->)`, "s"), (old) => {
    if (result.text) return `\n\n${result.text}\n\n`;
    const figures = readFigures(old).set(name, result);
    const sorted = order.filter((one) => figures.has(one)).map((one) => [one, figures.get(one)]);
    return `\n\n${figuresText(new Map(sorted))}\n\n`;
  });
}

/** The end of a sentence on where, and under what load, figures were just taken. */
export function conditions() {
  return `on Node ${process.versions.node}, ${machine()}, at a load average of ${loadavg()[0].toFixed(1)}.`;
}
