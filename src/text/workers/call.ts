import type { CallReport, Usage } from "../../core/call.ts";
import { formatDuration } from "../../core/duration.ts";
import { count, oneLine } from "../../core/plain.ts";
import type { CallHistory } from "../../workers/history.ts";
import type { CallRow } from "../../workers/overview.ts";
import { columns, indent, lines, more } from "../layout.ts";

const MARKS = { running: "⧗", done: "✓", failed: "✗", killed: "✗" };

function spent({ inputTokens, outputTokens, costUsd }: Usage): string[] {
  const tokens = inputTokens + outputTokens > 0 ? [`${inputTokens} in, ${outputTokens} out`] : [];
  return costUsd === null ? tokens : [...tokens, `$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`];
}

export function headline({ id, alias, state, contract, startedAt, endedAt, usage }: CallReport): string {
  const time = endedAt && `after ${formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}`;
  const head = [MARKS[state], id, alias, state, contract && `in ${contract}`, time].filter(Boolean).join(" ");
  return [head, ...spent(usage)].join(" · ");
}

export function callRow({ id, alias, state, fault, startedAt, endedAt, usage, unanswered }: CallRow): string {
  const age = formatDuration(Math.max(1000, Date.now() - Date.parse(endedAt ?? startedAt)));
  const head = [MARKS[state], id, alias, state, fault && `(${fault})`, age, endedAt && "ago"].filter(Boolean).join(" ");
  return [head, ...spent(usage).slice(-1), unanswered > 0 && `${unanswered} unanswered`].filter(Boolean).join(" · ");
}

export function account(call: CallReport): string {
  const { id, state, answer, fault, unanswered } = call;
  return lines(
    headline(call),
    answer !== "" && indent(answer),
    fault && indent(`${fault.kind}: ${fault.message}`),
    fault?.retryAfterMs && `  try again in ${formatDuration(fault.retryAfterMs)}`,
    unanswered.length > 0 && `  ${count(unanswered.length, "message")} not yet answered`,
    fault && `→ keiyaku history ${id}`,
    state === "running" ? `→ keiyaku wait ${id}` : unanswered.length > 0 && `→ keiyaku tell ${id}  # goes on with them`,
  );
}

/** A good answer stands alone, so that it can be piped. */
export function answerOf(call: CallReport): string {
  return call.state === "done" && call.answer !== "" ? call.answer : account(call);
}

/** `status` keeps an answer short. */
export function callStatus(call: CallReport): string {
  const answer = oneLine(call.answer, 400);
  const cut = answer !== oneLine(call.answer);
  return lines(account({ ...call, answer }), cut && `→ keiyaku history ${call.id} --last`);
}

export function callHistory(history: CallHistory): string {
  if (history.last) return history.lastAnswer ?? account(history);
  return lines(
    headline(history),
    more(history),
    columns(history.rows.map(({ at, type, text }) => [`${at.slice(0, 19)}Z`, type, oneLine(text, 200)])),
    history.unanswered.map((text) => `not yet answered: ${oneLine(text, 200)}`),
    history.pruned ? "Its transcript is no longer kept." : `→ The whole transcript is ${history.transcript}`,
  );
}
