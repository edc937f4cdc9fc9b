import type { CallReport } from "../../core/call.ts";
import { formatDuration } from "../../core/duration.ts";
import type { workerOperations } from "../../operations/workers/table.ts";
import { indent, lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";

const MARKS = { running: "⧗", done: "✓", failed: "✗", killed: "✗" };
const NONE = "No worker is running.";

function headline({ id, alias, state, contract, startedAt, endedAt }: CallReport): string {
  const time = endedAt && `after ${formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}`;
  return [MARKS[state], id, alias, state, contract && `in ${contract}`, time].filter(Boolean).join(" ");
}

function account(call: CallReport): string {
  const { id, state, answer, fault, transcript } = call;
  return lines(
    headline(call),
    answer !== "" && indent(answer),
    fault && [indent(`${fault.kind}: ${fault.message}`), `→ The transcript is ${transcript}`],
    state === "running" && `→ keiyaku wait ${id}`,
  );
}

/** A good answer stands alone, so that it can be piped. */
function answerOf(call: CallReport): string {
  return call.state === "done" && call.answer !== "" ? call.answer : account(call);
}

export const renderers: Renderers<typeof workerOperations> = {
  call: answerOf,
  wait: ({ rows }) => lines(rows.map(rows.length === 1 ? answerOf : account)) || NONE,
  kill: ({ rows }) =>
    lines(rows.map((call) => headline(call) + (call.state === "killed" ? "" : "; it had ended already"))) || NONE,
};
