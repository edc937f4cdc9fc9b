import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { TrackRecord, WorkerRow } from "../../../fleet/record.ts";
import { perLanded } from "../../../text/fleet/record.ts";
import { costText, tokensText } from "../../../text/fleet/spend.ts";
import { useOperation } from "../api.ts";
import { href } from "../route.ts";
import { Button, Card, Empty, Pending } from "../ui/parts.tsx";
import { Timeline } from "./timeline.tsx";

const PERIODS = {
  "": "All time",
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
};

export function Run(): VNode {
  const [since, setSince] = useState("");
  const [limit, setLimit] = useState(10);
  const { data, error } = useOperation("report", { since: since || undefined, limit }, ["journal"]);
  return (
    <div class="stack">
      <div class="cluster">
        <h1>Run</h1>
        <label class="cluster end">
          <span class="muted">Period</span>
          <select value={since} onChange={(event) => setSince(event.currentTarget.value)}>
            {Object.entries(PERIODS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
      </div>
      {(!data || error) && <Pending error={error} />}
      {data &&
        (data.workers.length + data.landed.total > 0 ? (
          <Report report={data} onMore={() => setLimit(limit + 50)} />
        ) : (
          <div class="card">
            <Empty title={since ? "No worker was called in this period" : "No worker has been called yet"}>
              Start <code>keiyaku run</code>, and each call shows here as it happens.
            </Empty>
          </div>
        ))}
    </div>
  );
}

function Report({ report, onMore }: { report: TrackRecord; onMore(): void }): VNode {
  const { total, workers, landed, timeline } = report;
  const sum = (key: "attempts" | "firstTry" | "falseClaims"): number => workers.reduce((all, row) => all + row[key], 0);
  const figures = {
    Landed: landed.total,
    "First try": sum("firstTry"),
    Attempts: sum("attempts"),
    "False claims": sum("falseClaims"),
    Tokens: tokensText(total),
    Cost: costText(total),
  };
  const ofWork = (row: WorkerRow): (string | number)[] =>
    [row.attempts, row.landed, row.firstTry, row.falseClaims, perLanded(row)].map((cell) =>
      row.role === "work" ? cell : "-",
    );
  return (
    <>
      <dl class="card run-figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt class="small muted">{name}</dt>
            <dd class={`${value}`.startsWith("unknown") ? "long muted" : ""}>{value.toLocaleString("en")}</dd>
          </div>
        ))}
      </dl>
      <Timeline timeline={timeline} />
      <Card title="Workers">
        <Table
          name="Workers"
          words={2}
          head={[
            "Worker",
            "Role",
            "Calls",
            "Attempts",
            "Landed",
            "First try",
            "False claims",
            "Per landed",
            "Tokens",
            "Cost",
          ]}
          rows={workers.map((row) => [row.worker, row.role, row.calls, ...ofWork(row), tokensText(row), costText(row)])}
        />
      </Card>
      {landed.total > 0 && (
        <Card
          title="Landed"
          count={landed.total}
          actions={landed.total > landed.rows.length && <Button onClick={onMore}>Show more</Button>}
        >
          <Table
            name="Landed debts"
            words={3}
            head={["Debt", "Commit", "Worker", "Attempts", "Tokens", "Cost"]}
            rows={landed.rows.map((row) => [
              <a key="debt" href={href("debts", row.debt)}>
                {row.debt}
              </a>,
              <code key="commit">{row.commit.slice(0, 7)}</code>,
              row.worker ?? "-",
              row.attempts,
              tokensText(row),
              costText(row),
            ])}
          />
        </Card>
      )}
    </>
  );
}

/** The first `words` columns hold words, and the rest figures. */
function Table(props: { name: string; words: number; head: string[]; rows: ComponentChildren[][] }): VNode {
  const align = (at: number): string => (at < props.words ? "" : "number");
  return (
    <div class="run-table">
      <table aria-label={props.name}>
        <thead>
          <tr>
            {props.head.map((name, at) => (
              <th key={name} scope="col" class={align(at)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, at) => (
                <td key={at} class={align(at)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
