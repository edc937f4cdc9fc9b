import type { Page } from "../../core/page.ts";
import { count, oneLine } from "../../core/plain.ts";
import type { InboxRow } from "../../fleet/inbox.ts";
import type { Preview } from "../../fleet/preview.ts";
import type { RunReport, Waiting } from "../../fleet/report.ts";
import { columns, indent, lines, more, renderRefusal, some } from "../layout.ts";
import { spentText } from "./spend.ts";

const MOST_ROWS = 30;
const EVIDENCE_LINES = 12;

export function renderRun({ landed, needsPerson, unfinished, stopped, spent }: RunReport): string {
  if (landed.length + needsPerson.length === 0 && !stopped) return "No debt is ready.\n→ keiyaku debt ls";
  const rows = landed.map(({ id, commit, worker, attempts }) => [
    `  ✓ ${commit.slice(0, 7)}`,
    id,
    `${worker}, attempt ${attempts}`,
  ]);
  const hidden = needsPerson.length - MOST_ROWS;
  return lines(
    landed.length > 0 ? `Landed ${count(landed.length, "debt")}:` : "Nothing landed.",
    some(columns(rows), MOST_ROWS),
    needsPerson.length > 0 && `${count(needsPerson.length, "debt")} need${needsPerson.length > 1 ? "" : "s"} you:`,
    needsPerson.slice(0, MOST_ROWS).map((row) => indent(renderWaiting(row))),
    hidden > 0 && `… ${hidden} more; add --json`,
    `${spent.costUsd ? "Reported spend" : "Spend"}: ${spentText(spent)}.`,
    stopped && `✗ The run stopped early. ${renderRefusal(stopped)}`,
    unfinished.length > 0 && `The next run resumes ${count(unfinished.length, "debt")}.`,
  );
}

export function renderInbox(page: Page<InboxRow>): string {
  return lines(page.rows.map(renderWaiting), more(page)) || "Nothing needs you.";
}

type Row = (Waiting | InboxRow) & Partial<Pick<Waiting, "evidence" | "kept">>;

function renderWaiting({ id, title, cause, reason, evidence, kept, hint }: Row): string {
  const aside = cause === "set-aside";
  const output = evidence?.split("\n").slice(1).slice(-EVIDENCE_LINES) ?? [];
  const details = lines(
    aside ? `Set aside, and still open. ${reason}` : reason,
    output.filter((line) => !reason.includes(line)).map((line) => `│ ${line.slice(0, 200)}`),
    kept && `Its work is kept at ${kept}`,
    hint && `→ ${hint}`,
  );
  return lines(`${aside ? "✗" : "⧗"} ${id}  ${oneLine(title, 80)}`.trimEnd(), indent(details));
}

export function renderPreview(preview: Preview): string {
  const rows = preview.rows.map(({ id, region, fault, startsNow }) => [
    fault ? "refused" : startsNow ? "now" : "later",
    id,
    oneLine(fault ?? region.join(" "), 100),
  ]);
  return lines(
    `Dry run: ${count(preview.jobs, "job")}; attempts go to ${preview.schedule.join(", ")}.`,
    `Reviews go to ${preview.reviewer ?? "you"}${preview.planner ? `; ${preview.planner} drafts missing terms` : ""}.`,
    preview.resumes.length > 0 && `It would resume ${count(preview.resumes.length, "contract")}.`,
    rows.length > 0 ? columns(rows) : "No debt is ready.",
    more(preview),
  );
}
