import type { BrokenDebt } from "../../core/debt.ts";
import type { Page } from "../../core/page.ts";
import { few, oneLine } from "../../core/plain.ts";
import type { ClosedDebt } from "../../debts/close.ts";
import type { DebtRow } from "../../debts/rows.ts";
import type { TreeRow } from "../../debts/tree.ts";
import { lines, more, some } from "../layout.ts";

const MARKS = { ready: "○", blocked: "·", held: "⧗", aside: "✗", proposed: "?", done: "✓", drop: "-" };

/** Deeper rows say their depth, or a long chain's text would grow with its square. */
const DEEPEST_INDENT = 12;

function blockers({ blockedBy }: DebtRow): string[] {
  return blockedBy.map(({ id, state }) => (state === "open" ? id : `${id} (${state})`));
}

export function row(debt: DebtRow): string {
  const status = debt.status === "held" ? `held by ${debt.contract}` : debt.status;
  const needs = debt.blockedBy.length > 0 ? ` · needs ${few(blockers(debt), 2)}` : "";
  return `${MARKS[debt.status]} ${oneLine(debt.id)} · ${status} · P${debt.priority} · ${oneLine(debt.title, 120)}${needs}`;
}

export function treeRow({ id, title, status, priority, depth, via, repeated }: TreeRow): string {
  const indent = "  ".repeat(Math.min(depth, DEEPEST_INDENT)) + (depth > DEEPEST_INDENT ? `[${depth}] ` : "");
  const mark = status === "missing" || status === "broken" ? "✗" : MARKS[status];
  const facts = repeated
    ? ["shown above"]
    : priority === null
      ? [status]
      : [status, `P${priority}`, oneLine(title, 120)];
  return `${indent}${via === "needs" ? "needs " : ""}${mark} ${[oneLine(id), ...facts].join(" · ")}`;
}

export function problems(broken: BrokenDebt[]): string[] {
  return some(broken.map(({ problem }) => `✗ ${problem}`));
}

export function listing<Row>(
  page: Page<Row> & { broken: BrokenDebt[] },
  empty: string,
  line: (row: Row, at: number) => string,
): string {
  return lines(page.total === 0 && empty, page.rows.map(line), more(page), problems(page.broken));
}

export function closed({ id, title, state, changed, unblocked, contract }: ClosedDebt): string {
  return lines(
    `${MARKS[state]} ${id} · ${state === "drop" ? "dropped" : "done"}${changed ? "" : " already"} · ${title}`,
    some(unblocked.map((freed) => `○ ${freed} is no longer blocked`)),
    contract && `${contract} is still open for it.\n→ keiyaku abandon ${contract}`,
  );
}

/** What a proposal would allow and run. Nothing is cut, since a person accepts it by this. */
export function termLines(terms: { region?: string[]; rewrites?: string[]; checks?: string[] }): string[] {
  const { region = [], rewrites = [], checks = [] } = terms;
  const labelled = [
    ["region", region.join(", ")],
    ["rewrites", rewrites.join(", ")],
    ...checks.map((script) => ["check", script]),
  ];
  return labelled.flatMap(([label = "", text]) =>
    text ? [`  ${label.padEnd(10)}${text.replaceAll("\n", `\n${" ".repeat(12)}`)}`] : [],
  );
}
