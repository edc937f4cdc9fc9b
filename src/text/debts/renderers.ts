import type { BrokenDebt } from "../../core/debt.ts";
import type { Page } from "../../core/page.ts";
import { count, few, oneLine } from "../../core/plain.ts";
import type { DebtRow } from "../../debts/rows.ts";
import type { debtOperations } from "../../operations/debts/table.ts";
import { columns, lines, more, some } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderImport } from "./import.ts";
import { migrationText } from "./migration.ts";

const MARKS = { ready: "○", blocked: "·", held: "⧗", aside: "✗", proposed: "?", done: "✓", drop: "-" };

function blockers({ blockedBy }: DebtRow): string[] {
  return blockedBy.map(({ id, state }) => (state === "open" ? id : `${id} (${state})`));
}

function row(debt: DebtRow): string {
  const status = debt.status === "held" ? `held by ${debt.contract}` : debt.status;
  const needs = debt.blockedBy.length > 0 ? ` · needs ${few(blockers(debt), 2)}` : "";
  return `${MARKS[debt.status]} ${oneLine(debt.id)} · ${status} · P${debt.priority} · ${oneLine(debt.title, 120)}${needs}`;
}

function problems(broken: BrokenDebt[]): string[] {
  return some(broken.map(({ problem }) => `✗ ${problem}`));
}

function listing(page: Page<DebtRow> & { broken: BrokenDebt[] }, empty: string): string {
  return lines(page.total === 0 && empty, page.rows.map(row), more(page), problems(page.broken));
}

export const renderers: Renderers<typeof debtOperations> = {
  "debt import": renderImport,
  "debt add": ({ id, priority, title, proposedBy }) =>
    `${proposedBy ? "Proposed" : "Added"} ${id} · P${priority} · ${title}`,
  "debt accept": ({ id, title, changed }) => `○ ${id} · ${changed ? "accepted" : "accepted already"} · ${title}`,
  "debt ls": (page) => listing(page, "No debts to list. `keiyaku debt add TITLE` records one."),
  "debt ready": (page) => listing(page, "No debt is ready."),
  "debt next"(next) {
    if (next.id !== null) {
      return lines(
        `${next.id} · P${next.priority} · ${next.title}`,
        `  score ${next.score}: ${next.why}`,
        problems(next.broken),
      );
    }
    const others = Object.entries(next.open).flatMap(([status, amount]) => (amount > 0 ? `${amount} ${status}` : []));
    return lines(
      others.length > 0 ? `No debt is free: ${others.join(", ")}.` : "No debt is open.",
      problems(next.broken),
    );
  },
  "debt show"(debt) {
    const { aside, settled } = debt;
    const facts = Object.entries({
      needs: few(debt.needs, 20),
      blocks: few(debt.blocks, 20),
      parent: debt.parent,
      "proposed by": oneLine(debt.proposedBy ?? ""),
      supersedes: few(debt.supersedes, 20),
      relates: few(debt.relates, 20),
      note: oneLine(debt.note),
      ranking: `${debt.kind}, impact ${debt.impact}, effort ${debt.effort}, risk ${debt.risk}, info gain ${debt.infoGain}`,
      failed: debt.failures > 0 && count(debt.failures, "attempt"),
      "set aside": aside && oneLine(aside.reason) + (aside.kept ? ` (work kept at ${aside.kept})` : ""),
      settled: settled && `by ${settled.contract} as ${settled.commit.slice(0, 12)}`,
      file: debt.path,
    });
    const table = columns(facts.flatMap(([name, value]) => (value ? [[`  ${name}`, value]] : [])));
    return lines(row(debt), table, debt.body !== "" && `\n${debt.body}`);
  },
  "debt migrate": migrationText,
  "debt done": ({ id, title, changed, unblocked, contract }) =>
    lines(
      `✓ ${id} · ${changed ? "done" : "done already"} · ${title}`,
      some(unblocked.map((freed) => `○ ${freed} is no longer blocked`)),
      contract && `${contract} is still open for it.\n→ keiyaku abandon ${contract}`,
    ),
};
