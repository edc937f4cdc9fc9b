import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { factRow } from "../../../text/contracts/history.ts";
import { useOperation } from "../api.ts";
import { Ago } from "../ui/ago.tsx";
import { Button, Card, Pending } from "../ui/parts.tsx";

export function History({ id }: { id: string }): VNode {
  const [limit, setLimit] = useState(8);
  const { data, error } = useOperation("history", { id, limit }, ["journal"]);
  if (!data || !("requirements" in data))
    return (
      <Card title="History">
        <Pending error={error} />
      </Card>
    );
  const earlier = data.total > limit && (
    <Button kind="quiet" onClick={() => setLimit(limit + 100)}>
      Show earlier
    </Button>
  );
  return (
    <Card title="History" count={data.total} actions={earlier}>
      <ol class="history small">
        {data.rows.toReversed().map((fact) => (
          <li key={fact.seq} class="heading">
            <p class="muted">
              <strong>{fact.kind}</strong> {factRow(fact, data.requirements)[2]}
            </p>
            <Ago at={fact.at} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
