import type { Board, Staffed } from "../../contracts/board.ts";
import type { Receipt } from "../../contracts/receipt.ts";
import { formatDuration } from "../../core/duration.ts";
import type { Requirement } from "../../core/evidence.ts";
import { VERIFIED } from "../../core/gates.ts";
import { count, oneLine } from "../../core/plain.ts";
import { lines } from "../layout.ts";
import { callRow } from "../workers/call.ts";
import { BOXES, STATE_MARKS } from "./receipt.ts";

/** Of the 2 kB that the default board may take, what its rows get. */
const BYTES = 1780;
const WORST_FIRST = ["unsatisfied", "stale", "missing", "satisfied"] as const;

function box(name: string, requirements: Requirement[]): string {
  const status = WORST_FIRST.find((worst) => requirements.some(({ status }) => status === worst)) ?? "missing";
  const passed = requirements.filter(({ status }) => status === "satisfied").length;
  const share = requirements.length > 1 ? ` ${passed}/${requirements.length}` : "";
  return `${BOXES[status]} ${name}${share}${status === "stale" || status === "unsatisfied" ? ` ${status}` : ""}`;
}

export function contractRow(row: Receipt): string {
  const age = formatDuration(Math.max(1, Math.round((Date.now() - Date.parse(row.updatedAt)) / 1000)) * 1000);
  const head = `${STATE_MARKS[row.state]} ${row.id} · ${age} · ${oneLine(row.title, 60)}`;
  const gating = row.requirements.filter(({ gating }) => gating);
  const checks = gating.filter(({ gate }) => gate === VERIFIED);
  const marks =
    row.state === "landed" || row.state === "abandoned"
      ? [row.state]
      : [
          `${BOXES[row.delivered ? "satisfied" : "missing"]} delivery`,
          checks.length > 0 && box("checks", checks),
          ...gating.filter(({ gate }) => gate !== VERIFIED).map((one) => box(one.label, [one])),
          row.waitingFor.length > 0 && `after ${count(row.waitingFor.length, "contract")}`,
          row.conflicts.length > 0 && "conflict",
          row.held && `held: ${oneLine(row.held, 80)}`,
        ];
  return `${head}\n  ${[...marks, row.unfinished && !row.lag && "unfinished: keiyaku reconcile", row.lag && `lag: ${oneLine(row.lag, 80)}`].filter(Boolean).join("  ")}`;
}

function staffedRow(row: Staffed, most: number): string {
  const hidden = row.workers.length - most;
  const workers = row.workers.slice(0, most).map((call) => `  ${callRow(call)}`);
  return lines(contractRow(row), workers, hidden > 0 && `  … ${hidden} more: keiyaku status ${row.id}`);
}

const size = (rows: string[]): number => Buffer.byteLength(rows.join("\n"));

function fit(rows: string[], bytes: number): string[] {
  let used = 0;
  return rows.filter((row) => {
    used += Buffer.byteLength(row) + 1;
    return used <= bytes;
  });
}

export function renderBoard({ contracts, workers, debts, brief = true }: Board & { brief?: boolean }): string {
  if (contracts.total + workers.total + debts.total + debts.broken === 0) {
    return 'No contract is in flight and no debt is open.\n→ keiyaku debt add "TITLE"';
  }
  const room = brief ? BYTES : Number.POSITIVE_INFINITY;
  const rest = (shown: string[], total: number, command: string): string | false =>
    total > shown.length && `… ${total - shown.length} more: ${command}`;
  const loose = fit(
    workers.rows.map((call) => `${callRow(call)} · ${oneLine(call.title, 40)}`),
    room / 4,
  );
  const section =
    workers.total > 0 &&
    lines(
      "",
      "WORKERS // with no contract",
      loose,
      rest(loose, workers.total, `keiyaku status --limit ${workers.total}`),
    );
  const bytes = room - size([section || ""]);
  const debtRows = debts.rows.map(
    ({ id, status, priority, title }) => `○ ${id} · ${status} · P${priority} · ${oneLine(title, 60)}`,
  );
  const above = fit(
    contracts.rows.map((row) => staffedRow(row, brief ? 3 : row.workers.length)),
    bytes - Math.min(size(debtRows) + 1, BYTES / 3),
  );
  const below = fit(debtRows, bytes - size(above));
  const tally = (["ready", "blocked", "held", "aside", "proposed", "broken"] as const)
    .filter((name) => debts[name] > 0)
    .map((name) => `${debts[name]} ${name}`);
  return lines(
    `CONTRACTS // ${contracts.total || "none"} in flight`,
    above,
    rest(above, contracts.total, "keiyaku ls"),
    section,
    "",
    `DEBTS // ${tally.join(", ") || "none open"}`,
    below,
    rest(below, debts.total, "keiyaku debt ls"),
  );
}
