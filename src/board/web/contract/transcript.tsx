import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, plain } from "../../../core/plain.ts";
import type { CallHistory } from "../../../workers/history.ts";
import type { CallRow } from "../../../workers/overview.ts";
import { call, useOperation } from "../api.ts";
import { Button, Card, Empty, Pending } from "../ui/parts.tsx";
import { Prompt } from "../ui/prompt.tsx";
import { toast } from "../ui/toast.tsx";
import { Staff } from "./standing.tsx";

const ROWS = 200;
const SPEAKERS = { prompt: "prompt", told: "you", text: "says", tool: "tool", stderr: "stderr", ended: "ended" };

/** A call as it happens. It follows the end unless the reader has scrolled away. */
export function Transcript({ worker, open }: { worker: CallRow; open: boolean }): VNode {
  const { id } = worker;
  const [limit, setLimit] = useState(ROWS);
  const answer = useOperation("history", { id, limit }, ["journal", "transcript"]);
  const history = answer.data as CallHistory | undefined;
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [history]);
  const running = worker.state === "running";
  const steer = async (text: string, { interrupt }: Record<string, string>): Promise<void> => {
    await call("tell", { id, text, interrupt: interrupt !== undefined });
    toast(`Sent to ${worker.worker}.`);
  };
  const actions = (
    <>
      <Staff {...worker} />
      {open && (
        <Prompt action="Steer" title={`Steer ${worker.worker}`} label="Message" onSubmit={steer}>
          {running ? (
            <label class="cluster">
              <input type="checkbox" name="interrupt" /> End its current turn first
            </label>
          ) : (
            <p class="muted">The worker has ended. A message starts it again.</p>
          )}
        </Prompt>
      )}
      {running && (
        <Prompt
          action="Kill"
          kind="danger"
          title={`Kill ${worker.worker}?`}
          onSubmit={() => call("kill", { calls: [id] })}
        >
          <p>This ends the worker and every process that it started. Its edits stay.</p>
        </Prompt>
      )}
    </>
  );
  return (
    <Card title="Worker" actions={actions}>
      {!history ? (
        <Pending error={answer.error} />
      ) : history.total === 0 ? (
        <Empty title={running ? "Nothing is said yet" : "The transcript is no longer kept"} />
      ) : (
        <div
          class="transcript"
          role="log"
          aria-label="Transcript"
          ref={log}
          onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
            following.current = scrollHeight - scrollTop - clientHeight < 24;
          }}
        >
          {history.total > limit && <Button onClick={() => setLimit(limit + ROWS)}>Show earlier</Button>}
          {history.rows.map(({ at, type, text }, index) => (
            <div key={history.total - history.rows.length + index} class={`entry ${type}`}>
              <span class="muted small" title={at}>
                {SPEAKERS[type as keyof typeof SPEAKERS] ?? type}
              </span>
              {type === "prompt" ? (
                <details>
                  <summary class="muted">{count(text.split("\n").length, "line")}</summary>
                  <pre class="output">{plain(text)}</pre>
                </details>
              ) : (
                <p class="lines">{plain(text).trim()}</p>
              )}
            </div>
          ))}
          {history.unanswered
            .filter((text) => !history.rows.some((row) => row.type === "told" && row.text === text))
            .map((text) => (
              <div key={text} class="entry told">
                <span class="muted small">queued</span>
                <p class="lines">{text}</p>
              </div>
            ))}
        </div>
      )}
    </Card>
  );
}
