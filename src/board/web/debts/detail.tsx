import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count } from "../../../core/plain.ts";
import { call, type Result, useOperation } from "../api.ts";
import { href } from "../route.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Button, Pending } from "../ui/parts.tsx";
import { toast, useAction } from "../ui/toast.tsx";
import { draftOf } from "./draft.ts";
import { DebtForm } from "./form.tsx";
import { Why } from "./score.tsx";
import { Priority, Status } from "./status.tsx";

type Debt = Result<"debt show">;

const MOST_LINKS = 20;
const VERBS = {
  accept: { label: "Accept", news: "Accepted" },
  done: { label: "Mark done", news: "Marked as done" },
  drop: { label: "Drop", news: "Dropped" },
  reopen: { label: "Reopen", news: "Reopened" },
};

export function DebtDetail({ id, mode }: { id: string; mode: string | undefined }): VNode {
  const { data: debt, error } = useOperation("debt show", { id }, ["debts", "journal"]);
  const why = useOperation("debt explain", !debt || debt.status === "ready" ? { id, mode } : null, [
    "debts",
    "journal",
  ]);
  const [editing, setEditing] = useState(false);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  useEffect(() => panel.current?.scrollIntoView({ block: "nearest" }), []);
  const close = (): void => {
    const row = document.querySelector<HTMLElement>('.debt-main a[aria-current="true"]');
    location.hash = href("debts");
    // On a phone the list is hidden until the address has changed.
    addEventListener("hashchange", () => setTimeout(() => row?.focus()), { once: true });
  };
  return (
    <aside
      class="card debt-detail"
      aria-label="Debt"
      tabIndex={-1}
      ref={panel}
      onKeyDown={(event) => event.key === "Escape" && !editing && close()}
    >
      <section>
        <div class="cluster">
          {debt && <Status status={debt.status} />}
          {debt && <Priority priority={debt.priority} />}
          <span class="small muted">{debt?.kind}</span>
          <span class="end">
            <Button kind="quiet" aria-label="Close the debt's details" onClick={close}>
              ✕
            </Button>
          </span>
        </div>
        {(!debt || error) && <Pending error={error} />}
        {debt && <Head debt={debt} onEdit={() => setEditing(true)} />}
      </section>
      {debt?.status === "ready" && why.data && <Why why={why.data} />}
      {debt && <Contents debt={debt} />}
      {debt && editing && <DebtForm debt={debt} onClose={() => setEditing(false)} />}
    </aside>
  );
}

function Head({ debt, onEdit }: { debt: Debt; onEdit(): void }): VNode {
  const [busy, start] = useAction();
  const { id, status, contract, settled } = debt;
  const first = status === "proposed" ? (["accept"] as const) : status === "aside" ? (["reopen"] as const) : [];
  const verbs = debt.state === "open" ? ([...first, "done", "drop"] as const) : (["reopen"] as const);
  const act = async (verb: keyof typeof VERBS, button: HTMLElement): Promise<void> => {
    await (verb === "accept" ? call("debt accept", { id: [id] }) : call(`debt ${verb}`, { id }));
    button.closest("aside")?.focus({ preventScroll: true });
    toast(`${VERBS[verb].news}: ${debt.title}`);
  };
  const holder = contract ?? settled?.contract;
  return (
    <>
      <h2>{debt.title}</h2>
      <p class="mono muted">{id}</p>
      {status === "proposed" && (
        <p class="notice warn">{debt.proposedBy} proposed this. Accepting lets its checks run.</p>
      )}
      {debt.aside && <p class="notice bad lines">{debt.aside.reason}</p>}
      {debt.plea?.kind === "question" && <p class="notice warn lines">{debt.plea.text}</p>}
      {holder && (
        <p>
          {contract ? "Held" : "Settled"} by <a href={href("contract", holder)}>{holder}</a>
        </p>
      )}
      <div class="cluster">
        <Button onClick={onEdit}>Edit</Button>
        {verbs.map((verb) => (
          <Button
            key={verb}
            kind={verb === "drop" ? "danger" : verb === "done" ? "plain" : "primary"}
            busy={busy}
            onClick={({ currentTarget }) => start(() => act(verb, currentTarget))}
          >
            {VERBS[verb].label}
          </Button>
        ))}
      </div>
    </>
  );
}

function Contents({ debt }: { debt: Debt }): VNode {
  const { prose, region, check } = draftOf(debt);
  const unmet = new Map(debt.blockedBy.map(({ id, state }) => [id, state]));
  const links = (ids: string[]): VNode | false =>
    ids.length > 0 && (
      <ul class="debt-links">
        {ids.slice(0, MOST_LINKS).map((id) => (
          <li key={id}>
            <a href={href("debts", id)}>{id}</a> <span class="small muted">{unmet.get(id)}</span>
          </li>
        ))}
        {ids.length > MOST_LINKS && <li class="muted">and {ids.length - MOST_LINKS} more</li>}
      </ul>
    );
  const parts = {
    Needs: links(debt.needs),
    "Needed by": links(debt.blocks),
    "Part of": links(debt.parent ? [debt.parent] : []),
    // A proposal is shown as it was typed, so that nothing in it is accepted unseen.
    Body: prose && (debt.proposedBy ? <pre>{prose}</pre> : <Markdown text={prose} />),
    Region: region.length > 0 && <pre>{region.join("\n")}</pre>,
    Checks: check.length > 0 && check.map((script, at) => <pre key={at}>{script}</pre>),
    Note: debt.note && <p class="lines">{debt.note}</p>,
    Failed: debt.failures > 0 && <p>{count(debt.failures, "attempt")}</p>,
    "Work kept at": debt.aside?.kept && <pre>{debt.aside.kept}</pre>,
  };
  return (
    <>
      {Object.entries(parts).map(
        ([name, content]) =>
          content && (
            <section key={name}>
              <h3>{name}</h3>
              {content}
            </section>
          ),
      )}
    </>
  );
}
