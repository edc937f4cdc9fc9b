import type { TrackRecord, WorkerRow } from "../../fleet/record.ts";
import { columns, lines, more } from "../layout.ts";
import { costText, dollars, spentText, tokensText } from "./spend.ts";

export function renderRecord({ since, total, workers, landed }: TrackRecord): string {
  if (workers.length + landed.total === 0) return `No worker was called${since ? ` since ${since}` : " yet"}.`;
  const working = workers
    .filter(({ role }) => role === "work")
    .map((row) => [
      row.worker,
      ...[row.attempts, row.landed, row.firstTry, row.falseClaims].map(String),
      tokensText(row),
      costText(row),
      perLanded(row),
    ]);
  const helping = workers
    .filter(({ role }) => role !== "work")
    .map((row) => [row.worker, row.role, `${row.calls}`, tokensText(row), costText(row)]);
  const debts = landed.rows.map((row) => [
    row.debt,
    row.commit.slice(0, 7),
    row.worker ?? "-",
    `${row.attempts}`,
    tokensText(row),
    costText(row),
  ]);
  const parts = [
    table(["Worker", "Attempts", "Landed", "First try", "False claims", "Tokens", "Cost", "Per landed"], working),
    table(["Worker", "Role", "Calls", "Tokens", "Cost"], helping),
    lines(table(["Landed debt", "Commit", "Worker", "Attempts", "Tokens", "Cost"], debts), more(landed)),
    `In all${since ? ` since ${since}` : ""}: ${landed.total} landed, ${spentText(total)}.`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

function table(head: string[], rows: string[][]): string {
  return rows.length > 0 ? lines(columns([head, ...rows])) : "";
}

export function perLanded({ landed, costPerLandedUsd }: WorkerRow): string {
  if (landed === 0) return "-";
  return costPerLandedUsd === null ? "unknown" : dollars(costPerLandedUsd);
}
