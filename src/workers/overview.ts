// What `status` shows of workers. It loads the process machinery only when some call is listed as running.
import { type Call, calls, inboxOf } from "../core/call.ts";
import type { Page } from "../core/page.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";

export type CallRow = Pick<Call, "id" | "title" | "worker" | "alias" | "state" | "usage" | "startedAt" | "endedAt"> & {
  fault: NonNullable<Call["fault"]>["kind"] | null;
  /** How many messages have no answer yet. */
  unanswered: number;
};

/** How long an ended call with no contract stays on the board. */
const RECENT_MS = 3_600_000;

function rowOf(call: Call): CallRow {
  const { id, title, worker, alias, state, usage, startedAt, endedAt } = call;
  const more = { fault: call.fault?.kind ?? null, unanswered: inboxOf(call).length };
  return { id, title, worker, alias, state, usage, startedAt, endedAt, ...more };
}

/** Records the ending of every call whose supervisor has died. */
export async function noticeDeaths(project: Project, contract?: string): Promise<void> {
  const listed = journal(project).index(calls, { phases: ["running"], owner: contract });
  if (listed.length === 0) return;
  const { currentCall } = await import("./recovery.ts");
  // A confined reader cannot take locks, and sees the calls as they are listed.
  await Promise.allSettled(listed.map(({ id }) => currentCall(project, id)));
}

/** A contract's running calls, or else its last one. */
export function callsOf(project: Project, contract: string): CallRow[] {
  const book = journal(project);
  const listed = book.index(calls, { owner: contract });
  const running = listed.filter(({ phase }) => phase === "running");
  return (running.length > 0 ? running : listed.slice(0, 1)).map(({ id }) => rowOf(book.get(calls, id) as Call));
}

/** Calls with no contract: those that run, then those that have just ended. */
export function looseCalls(project: Project, limit: number): Page<CallRow> {
  const book = journal(project);
  const rows = [{ phases: ["running"] }, { phases: ["done", "failed", "killed"], limit }]
    .flatMap((filter) => book.index(calls, filter))
    .filter(({ owner }) => owner === null)
    .map(({ id }) => rowOf(book.get(calls, id) as Call))
    .filter(({ endedAt }) => !endedAt || Date.now() - Date.parse(endedAt) < RECENT_MS);
  return { rows: rows.slice(0, limit), total: rows.length };
}
