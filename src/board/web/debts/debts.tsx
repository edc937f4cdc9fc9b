import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../../core/plain.ts";
import { type Result, useOperation } from "../api.ts";
import { Button, Empty, Pending, Problem } from "../ui/parts.tsx";
import { DebtDetail } from "./detail.tsx";
import { DebtForm } from "./form.tsx";
import { DebtGraph } from "./graph.tsx";
import { DebtList } from "./list.tsx";

type Group = keyof Result<"debt find">["counts"];

const PAGE = 50;
const GROUPS: Record<Group, { label: string; about: string }> = {
  ready: { label: "Ranked", about: "Debts that are free to work on show here, the best first." },
  blocked: { label: "Blocked", about: "A debt is blocked while one that it needs is open." },
  held: { label: "Held", about: "A debt is held while a contract is bound to it." },
  aside: { label: "Set aside", about: "A run sets a debt aside when it cannot go on without you." },
  proposed: { label: "Proposed", about: "Debts that workers propose wait here until you accept them." },
  closed: { label: "Closed", about: "Debts that are done or dropped show here." },
};

export function Debts({ id }: { id: string | undefined }): VNode {
  const [asked, setAsked] = useState({ status: "ready" as Group, words: "", mode: "", limit: PAGE });
  const [graph, setGraph] = useState(false);
  const [adding, setAdding] = useState(false);
  const { status, words, limit } = asked;
  const mode = asked.mode || undefined;
  const { data, error } = useOperation("debt find", { status, words, mode, limit }, ["debts", "journal"]);
  const ask = (change: Partial<typeof asked>): void => setAsked((last) => ({ ...last, limit: PAGE, ...change }));
  const list = (change: Partial<typeof asked>): void => {
    ask(change);
    setGraph(false);
  };
  const none = data && Object.values(data.counts).every((amount) => amount === 0);
  return (
    <div class={`debts stack ${id ? "with-detail" : ""}`}>
      <div class="debt-tools">
        <h1>Debts</h1>
        <input
          type="search"
          aria-label="Search debts"
          placeholder="Search titles and ids"
          value={words}
          onInput={(event) => list({ words: event.currentTarget.value })}
        />
        <label class="cluster muted">
          Mode
          <select value={asked.mode} onChange={(event) => ask({ mode: event.currentTarget.value })}>
            <option value="">default</option>
            {data?.modes.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <Button kind="primary" onClick={() => setAdding(true)}>
          Add debt
        </Button>
      </div>
      {data && data.broken.length > 0 && (
        <details class="notice warn">
          <summary>{count(data.broken.length, "file")} in the ledger cannot be read</summary>
          <p class="lines">{data.broken.slice(0, 20).map(({ problem }) => `${problem}\n`)}</p>
        </details>
      )}
      <div class="debt-panes">
        <section class="card debt-main" aria-label={graph ? "Graph" : GROUPS[status].label}>
          <div class="debt-tabs">
            {(Object.keys(GROUPS) as Group[]).map((group) => (
              <button
                key={group}
                type="button"
                aria-pressed={!graph && group === status}
                onClick={() => list({ status: group })}
              >
                {GROUPS[group].label} <span class="count small">{data?.counts[group].toLocaleString("en")}</span>
              </button>
            ))}
            <button type="button" aria-pressed={graph} onClick={() => setGraph(true)}>
              Graph
            </button>
          </div>
          {graph ? (
            <DebtGraph id={id} />
          ) : data?.status !== status ? (
            <Pending error={error} />
          ) : (
            <>
              {error && <Problem error={error} />}
              {mode && status === "ready" && (
                <p class="debt-caption small muted">
                  Weighed for: {data.modes.find(({ name }) => name === mode)?.description || mode}. This changes only
                  what you see here.
                </p>
              )}
              {data.total > 0 ? (
                <DebtList rows={data.rows} selected={id} />
              ) : words ? (
                <Empty title={none ? "No debt matches" : "No match here"}>
                  {!none && "The tabs count the matches."}
                </Empty>
              ) : none ? (
                <Empty title="No debts yet">
                  Add one, or bring in a backlog with <code>keiyaku debt import</code>.
                </Empty>
              ) : (
                <Empty title="None at the moment">{GROUPS[status].about}</Empty>
              )}
              {data.total > data.rows.length && (
                <div class="debt-more cluster small muted">
                  {data.rows.length} of {data.total.toLocaleString("en")}
                  <Button onClick={() => ask({ limit: limit + 2 * PAGE })}>Show more</Button>
                </div>
              )}
            </>
          )}
        </section>
        {id && <DebtDetail key={id} id={id} mode={mode} />}
      </div>
      {adding && <DebtForm onClose={() => setAdding(false)} />}
    </div>
  );
}
