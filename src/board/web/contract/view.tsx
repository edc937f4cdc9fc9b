import type { VNode } from "preact";
import type { Staffed } from "../../../contracts/board.ts";
import { few } from "../../../core/plain.ts";
import { call, useOperation } from "../api.ts";
import { NeedRow } from "../overview/need.tsx";
import { href } from "../route.ts";
import { Ago } from "../ui/ago.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Card, Pending, Problem } from "../ui/parts.tsx";
import { Prompt } from "../ui/prompt.tsx";
import { Change } from "./change.tsx";
import { Evidence } from "./evidence.tsx";
import { History } from "./history.tsx";
import { isLive, State } from "./standing.tsx";
import { Transcript } from "./transcript.tsx";

export function ContractView({ id }: { id: string }): VNode {
  const { data, error } = useOperation("status", { id });
  if (!data || !("requirements" in data)) return <Pending error={error} />;
  const live = isLive(data);
  const workers = data.workers.map((worker) => <Transcript key={worker.id} worker={worker} open={live} />);
  const change = <Change key="change" receipt={data} />;
  return (
    <div class="stack">
      <Heading {...data} />
      {error && error.code !== "unreachable" && <Problem error={error} />}
      {obstaclesOf(data).map((text) => (
        <p key={text} class="notice warn lines">
          {text}
        </p>
      ))}
      {data.debt && <Needs debt={data.debt} />}
      <div class="contract">
        <div class="stack">{data.state === "open" ? [...workers, change] : [change, ...workers]}</div>
        <div class="stack">
          <Evidence receipt={data} />
          <Terms contract={data.id} />
          <History id={data.id} />
        </div>
      </div>
    </div>
  );
}

function Heading(receipt: Staffed): VNode {
  const { id, title, state, target, debt, landedAs, kept, updatedAt } = receipt;
  return (
    <header class="heading">
      <div class="field">
        <h1>{title}</h1>
        <p class="facts muted">
          <State state={state} />
          <code>{id}</code>
          <span>
            {landedAs ? "on" : "into"} <code>{target}</code>{" "}
            {landedAs && (
              <>
                as <code>{landedAs.slice(0, 8)}</code>
              </>
            )}
          </span>
          {debt && (
            <span>
              pays{" "}
              <a class="mono" href={href("debts", debt)}>
                {debt}
              </a>
            </span>
          )}
          {kept && (
            <span>
              work kept at <code>{kept}</code>
            </span>
          )}
          <Ago at={updatedAt} />
        </p>
      </div>
      {isLive(receipt) && (
        <Prompt
          action="Abandon"
          kind="danger"
          title="Abandon this contract?"
          label="Reason (optional)"
          optional
          onSubmit={(reason) => call("abandon", { contract: id, reason })}
        >
          <p>It ends without landing and its worktree is removed. The work is kept under a git ref.</p>
        </Prompt>
      )}
    </header>
  );
}

function obstaclesOf(receipt: Staffed): string[] {
  const { reviewFor, reviewReason, waitingFor, conflicts, held, lag, target } = receipt;
  const whileLive = [
    reviewFor.length > 0 && `It changes files that judge it, so it needs a review: ${few(reviewFor)}`,
    reviewReason && `It needs a review: ${reviewReason}`,
    waitingFor.length > 0 && `It waits for ${few(waitingFor)}`,
    conflicts.length > 0 && `It conflicts with ${target} in ${few(conflicts)}`,
    held && `Its landing is held: ${held}`,
  ];
  return [...(isLive(receipt) ? whileLive : []), lag].filter((text) => typeof text === "string");
}

/** What the contract's debt waits for from a person. */
function Needs({ debt }: { debt: string }): VNode | null {
  const { data } = useOperation("debt show", { id: debt });
  if (!data?.plea) return null;
  const { id, title, plea } = data;
  return (
    <ul class="card rows">
      <NeedRow
        {...{
          id,
          title,
          debt,
          contract: null,
          cause: plea.kind === "question" ? "question" : "gave-up",
          reason: plea.text,
          hint: null,
        }}
      />
    </ul>
  );
}

function Terms({ contract }: { contract: string }): VNode {
  const { data, error } = useOperation("show", { contract }, ["journal"]);
  return (
    <Card title="Terms">
      {data ? (
        <div class="padded">
          <Markdown text={data.document.replace(/^\s*# .*/, "")} />
        </div>
      ) : (
        <Pending error={error} />
      )}
    </Card>
  );
}
