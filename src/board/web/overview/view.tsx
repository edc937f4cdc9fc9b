import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Board } from "../../../contracts/board.ts";
import type { Receipt } from "../../../contracts/receipt.ts";
import type { Page } from "../../../core/page.ts";
import { dollars } from "../../../text/fleet/spend.ts";
import type { CallRow } from "../../../workers/overview.ts";
import { useOperation } from "../api.ts";
import { Gates, isLive, Staff, State } from "../contract/standing.tsx";
import { href } from "../route.ts";
import { Ago } from "../ui/ago.tsx";
import { Badge, Button, Card, Empty, Pending, Problem } from "../ui/parts.tsx";
import { CAUSES, type Need, NeedRow } from "./need.tsx";

const MOST_ROWS = 1000;
const FIRST_NEEDS = 6;
const RECENT = 100;

export function Overview(): VNode {
  const inbox = useOperation("inbox", { limit: MOST_ROWS });
  const status = useOperation("status", { limit: MOST_ROWS });
  const board = status.data && "contracts" in status.data ? status.data : undefined;
  const error = inbox.error ?? status.error;
  return (
    <div class="stack">
      <header class="cluster overview">
        <h1>Overview</h1>
        {board && <Figures {...board} />}
      </header>
      {error && error.code !== "unreachable" && <Problem error={error} />}
      <Inbox needs={inbox.data} receipts={board?.contracts.rows ?? []} />
      {board && <Stages {...board} />}
    </div>
  );
}

function Inbox({ needs, receipts }: { needs: Page<Need> | undefined; receipts: Receipt[] }): VNode {
  const [picked, setPicked] = useState<Need["cause"]>();
  const counts = new Map<Need["cause"], number>();
  for (const { cause } of needs?.rows ?? []) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  // A long queue of reviews must not hide that a question waits behind it.
  const filters = counts.size > 1 && needs && needs.total > FIRST_NEEDS;
  const only = filters && picked && counts.has(picked) ? picked : undefined;
  const actions =
    filters &&
    [...counts].map(([cause, amount]) => (
      <Button
        key={cause}
        kind="quiet"
        aria-pressed={cause === only}
        onClick={() => setPicked(cause === only ? undefined : cause)}
      >
        {CAUSES[cause][0]} <Badge tone={CAUSES[cause][1]}>{amount}</Badge>
      </Button>
    ));
  useEffect(() => {
    document.title = needs?.total ? `(${needs.total}) Keiyaku` : "Keiyaku";
    return () => {
      document.title = "Keiyaku";
    };
  }, [needs?.total]);
  const byId = new Map(receipts.map((receipt) => [receipt.id, receipt]));
  const rows = needs?.rows
    .filter(({ cause }) => !only || cause === only)
    .map((need) => <NeedRow key={need.id} {...need} receipt={byId.get(need.id)} />);
  return (
    <Card title="Needs you" count={needs?.total || undefined} actions={actions}>
      {rows?.length === 0 && (
        <Empty title="Nothing is waiting">Reviews, questions and debts set aside appear here.</Empty>
      )}
      {rows ? <Rows rows={rows} first={FIRST_NEEDS} /> : <Pending />}
    </Card>
  );
}

function Figures({ contracts, workers, debts }: Board): VNode {
  const spent = useOperation("report", { since: "24h", limit: 1 }, ["journal"]).data?.total;
  const calls = [...workers.rows, ...contracts.rows.flatMap((row) => row.workers)];
  const figures = {
    "at work": calls.filter(({ state }) => state === "running").length,
    "in flight": contracts.total,
    "debts ready": debts.ready.toLocaleString("en"),
    ...(spent?.knownCostUsd
      ? { "in 24 hours": dollars(spent.knownCostUsd) + (spent.costUsd === null ? "+" : "") }
      : {}),
  };
  return (
    <p class="tally muted">
      {Object.entries(figures).map(([label, value]) => (
        <span key={label}>
          <strong>{value}</strong> {label}
        </span>
      ))}
    </p>
  );
}

function Stages({ contracts, workers }: Board): VNode {
  const recent = useOperation("ls", { all: true, limit: RECENT }, ["journal"]).data;
  if (recent?.total === 0 && contracts.total + workers.total === 0) {
    return (
      <Card title="Contracts">
        <Empty title="No contracts yet">
          <a href={href("debts")}>Add a debt</a>, then start the workers with <code>keiyaku run</code>.
        </Empty>
      </Card>
    );
  }
  const isRunning = (row: { workers: CallRow[] }): number => Number(row.workers[0]?.state === "running");
  const sorted = contracts.rows.toSorted((a, b) => isRunning(b) - isRunning(a));
  const stages = [
    ["In progress", sorted.filter(({ state }) => state === "open")],
    ["Delivered", sorted.filter(({ state }) => state === "delivered")],
    ["Recently closed", recent?.rows.filter((row) => !isLive(row))],
  ] as const;
  return (
    <div class="stages">
      {stages.map(([title, rows]) => (
        <Card key={title} title={title} count={rows?.length}>
          {rows?.length === 0 && <p class="empty muted">None</p>}
          {rows ? <Rows first={8} rows={rows.map((row) => <ContractRow key={row.id} {...row} />)} /> : <Pending />}
        </Card>
      ))}
      {workers.total > 0 && (
        <Card title="Workers without a contract" count={workers.total}>
          <Rows
            first={8}
            rows={workers.rows.map((row) => (
              <li key={row.id}>
                <p class="name">{row.title}</p>
                <Staff {...row} />
              </li>
            ))}
          />
        </Card>
      )}
    </div>
  );
}

function ContractRow(row: Receipt & { workers?: CallRow[] }): VNode {
  return (
    <li class="tile field">
      <a class="name" href={href("contract", row.id)}>
        {row.title}
      </a>
      <div class="cluster small muted">
        {isLive(row) ? <Gates {...row} /> : <State {...row} />}
        {row.conflicts.length > 0 && <Badge tone="bad">conflict</Badge>}
        {row.waitingFor.length > 0 && <Badge>waits for {row.waitingFor.length}</Badge>}
        {row.workers?.map((worker) => (
          <Staff key={worker.id} {...worker} />
        ))}
        <span class="end">
          <Ago at={row.updatedAt} />
        </span>
      </div>
    </li>
  );
}

function Rows({ rows, first }: { rows: VNode[]; first: number }): VNode {
  const [all, setAll] = useState(false);
  return (
    <ul class="rows">
      {all ? rows : rows.slice(0, first)}
      {rows.length > first && (
        <li class="more">
          <Button kind="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show ${rows.length - first} more`}
          </Button>
        </li>
      )}
    </ul>
  );
}
