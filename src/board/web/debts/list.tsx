import type { VNode } from "preact";
import { few } from "../../../core/plain.ts";
import type { Result } from "../api.ts";
import { href } from "../route.ts";
import { Legend, ScoreBar, scaleOf } from "./score.tsx";
import { Priority, Status } from "./status.tsx";

type Row = Result<"debt find">["rows"][number];

function remark({ id, status, blockedBy, contract, proposedBy }: Row): string {
  if (status === "blocked")
    return `Waits on ${few(
      blockedBy.map((need) => need.id),
      2,
    )}`;
  if (status === "held") return `Held by ${contract}`;
  return status === "proposed" ? `Proposed by ${proposedBy}` : id;
}

export function DebtList({ rows, selected }: { rows: Row[]; selected: string | undefined }): VNode {
  const all = rows.flatMap(({ rank }) => rank?.terms ?? []);
  const scale = scaleOf(all);
  return (
    <>
      {all.length > 0 && <Legend all={all} />}
      <ol class="debt-list" aria-label="Debts">
        {rows.map((row) => (
          <li key={row.id}>
            <a href={href("debts", row.id)} class={row.rank ? "ranked" : ""} aria-current={row.id === selected}>
              {row.rank && <span class="debt-place number muted">{row.rank.place}</span>}
              <span class="debt-name">
                <strong>{row.title}</strong>
                <span class="small muted">
                  <Priority priority={row.priority} /> {remark(row)}
                </span>
              </span>
              {row.rank && <ScoreBar terms={row.rank.terms} scale={scale} />}
              {row.rank ? <strong class="debt-score number">{row.rank.score}</strong> : <Status status={row.status} />}
            </a>
          </li>
        ))}
      </ol>
    </>
  );
}
