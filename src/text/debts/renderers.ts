import { LEAST_URGENT } from "../../core/debt.ts";
import { count, few, oneLine } from "../../core/plain.ts";
import { rounded } from "../../core/ranking.ts";
import type { debtOperations } from "../../operations/debts/table.ts";
import { columns, lines, more } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderImport } from "./import.ts";
import { migrationText } from "./migration.ts";
import { closed, listing, problems, row, termLines, treeRow } from "./rows.ts";

export const renderers: Renderers<typeof debtOperations> = {
  "debt import": renderImport,
  "debt add": ({ id, priority, title, proposedBy }) =>
    `${proposedBy ? "Proposed" : "Added"} ${id} · P${priority} · ${title}`,
  "debt accept": ({ rows }) =>
    lines(
      rows.map(({ id, title, changed, ...terms }) =>
        lines(`○ ${id} · ${changed ? "accepted" : "accepted already"} · ${title}`, termLines(terms)),
      ),
    ) || "No debt is proposed.",
  "debt answer": ({ id, title }) => `○ ${id} · answered · ${title}\n→ keiyaku run, unless one is still going`,
  "debt ls": (page) => listing(page, "No debts to list. `keiyaku debt add TITLE` records one.", row),
  "debt ready": (page) => listing(page, "No debt is ready.", row),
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
      question: debt.plea?.kind === "question" && oneLine(debt.plea.text, 2000),
      "set aside": aside && oneLine(aside.reason) + (aside.kept ? ` (work kept at ${aside.kept})` : ""),
      settled: settled && `by ${settled.contract} as ${settled.commit.slice(0, 12)}`,
      file: debt.path,
    });
    const table = columns(facts.flatMap(([name, value]) => (value ? [[`  ${name}`, value]] : [])));
    return lines(row(debt), table, debt.body !== "" && `\n${debt.body}`);
  },
  "debt migrate": migrationText,
  "debt done": closed,
  "debt drop": closed,
  "debt reopen": ({ id, title, changed, cleared, kept }) =>
    lines(
      `${id} · ${changed ? "reopened" : "open already"} · ${title}`,
      cleared.length > 0 && `  cleared: ${cleared.join(", ")}`,
      kept && `  earlier work is kept at ${kept}`,
    ),
  "debt update": ({ id, title, changed, removed, contract }) =>
    lines(
      `${id} · ${changed.length > 0 ? `updated ${changed.join(", ")}` : "nothing changed"} · ${title}`,
      removed.length > 0 && `  the new body has no ${removed.join(" or ")} section, which the old one had`,
      contract &&
        changed.includes("body") &&
        `${contract} keeps the terms it was bound on.\n→ keiyaku amend ${contract}`,
    ),
  "debt blocked": (page) => listing(page, "No debt is blocked.", row),
  "debt query": (page) => listing(page, "No debt matches.", row),
  "debt tree": (page) => listing(page, "No debts to show.", treeRow),
  "debt graph": (page) => listing(page, "No open debt needs another.", row),
  "debt find": (page) => listing(page, "No debt of that status matches.", row),
  "debt rank": (page) =>
    lines(
      listing(
        page,
        "No debt is free.",
        ({ id, score, priority, title }, at) =>
          `${at + 1}. ${oneLine(id)} · score ${score} · P${priority} · ${oneLine(title, 120)}`,
      ),
      page.explored && `Selected by chance: ${page.selected}`,
    ),
  "debt explain": ({ id, priority, title, place, total, mode, score, terms, weights, urgency, comparison, broken }) =>
    lines(
      `${id} · P${priority} · ${title}`,
      `Ranks ${place} of ${total}${mode ? ` in mode ${mode}` : ""}.`,
      columns([
        ["  term", "weight", "points"],
        ...Object.entries(terms).map(([name, points]) => [
          `  ${name}`,
          `${weights[name as keyof typeof weights]}`,
          `${rounded(points)}`,
        ]),
        ["  score", "", `${score}`],
      ]),
      LEAST_URGENT - urgency < priority &&
        `It takes its priority from a P${LEAST_URGENT - urgency} debt that waits on it.`,
      comparison?.reason ?? "No other debt is free.",
      problems(broken),
    ),
  "debt doctor": (page) =>
    lines(
      page.rows.map(({ message }) => `✗ ${oneLine(message, 400)}`),
      more(page),
      `${count(page.total, "problem")} in ${count(page.checked, "debt")}.`,
    ),
};
