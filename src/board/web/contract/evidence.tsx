import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Receipt } from "../../../contracts/receipt.ts";
import type { Requirement } from "../../../core/evidence.ts";
import { plain } from "../../../core/plain.ts";
import { useOperation } from "../api.ts";
import { Badge, Button, Card, Empty, Pending, Problem } from "../ui/parts.tsx";
import { useAction } from "../ui/toast.tsx";
import { EVIDENCE, isLive } from "./standing.tsx";
import { runChecks } from "./verdict.tsx";

export function Evidence({ receipt }: { receipt: Receipt }): VNode {
  const { id, requirements } = receipt;
  const [busy, start] = useAction();
  const runnable = isLive(receipt) && requirements.some(({ index, status }) => index && status !== "satisfied");
  const verify = (
    <Button busy={busy} onClick={() => start(() => runChecks(id))}>
      {busy ? "Checking…" : "Run checks"}
    </Button>
  );
  return (
    <Card title="Evidence" actions={runnable && verify}>
      {requirements.length === 0 && <Empty title="It has no gates" />}
      <ul class="rows evidence">
        {requirements.map((requirement) => (
          <Row key={requirement.id} contract={id} {...requirement} />
        ))}
      </ul>
    </Card>
  );
}

function Row({
  contract,
  id,
  label,
  index,
  gating,
  status,
  summary,
  output,
}: Requirement & { contract: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div class="heading">
        <span class={index ? "mono" : undefined}>{label}</span>
        <Badge tone={EVIDENCE[status].tone}>
          {EVIDENCE[status].mark} {status}
        </Badge>
      </div>
      {!gating && <p class="muted small">Landing does not wait for this.</p>}
      {summary && <p class="muted small lines">{summary}</p>}
      {output && !open && <pre class="output">{plain(output).trimEnd()}</pre>}
      {index && status !== "missing" && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary class="small muted">Log</summary>
          {open && <Log contract={contract} requirement={id} />}
        </details>
      )}
    </li>
  );
}

function Log(input: { contract: string; requirement: string }): VNode {
  const { data, error } = useOperation("log", input, ["journal"]);
  if (error) return <Problem error={error} />;
  if (!data) return <Pending />;
  if (data.text === null) return <p class="muted small">No output is kept.</p>;
  return (
    <pre class="output">
      {data.cut && "…\n"}
      {plain(data.text).trimEnd() || "It printed nothing."}
    </pre>
  );
}
