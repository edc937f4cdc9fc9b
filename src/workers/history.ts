import { type CallReport, calls, reportCall } from "../core/call.ts";
import type { Page } from "../core/page.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { ifPresent, MEBIBYTE, readTail } from "../system/files.ts";
import { callFile } from "./order.ts";
import { currentCall } from "./recovery.ts";
import type { Entry } from "./transcript.ts";

type Row = { at: string; type: Entry["type"]; text: string };

export interface CallHistory extends CallReport, Page<Row> {
  /** Only the last answer was asked for. */
  last: boolean;
  /** It stays while a resumed call works on the next one. */
  lastAnswer: string | null;
  pruned: boolean;
}

const WINDOW = 16 * MEBIBYTE;

/** A call and the last `limit` events of its transcript. */
export async function historyOf(project: Project, id: string, limit: number, last: boolean): Promise<CallHistory> {
  const call = await currentCall(project, id);
  const answers = journal(project)
    .facts(calls, id)
    .rows.flatMap((fact) => (fact.kind === "ended" && fact.state === "done" ? [fact.answer] : []));
  const tail = ifPresent(() => readTail(callFile(project, id, "events.jsonl"), last ? 1 : WINDOW));
  const rows = last ? [] : rowsOf(tail?.text ?? "");
  const page = { rows: rows.slice(-limit), total: rows.length };
  return { ...reportCall(call), ...page, last, lastAnswer: answers.at(-1) ?? null, pruned: !tail };
}

function rowsOf(transcript: string): Row[] {
  const rows: Row[] = [];
  for (const line of transcript.split("\n")) {
    const entry = entryOn(line);
    if (!entry || entry.type === "usage" || entry.type === "session") continue;
    const previous = rows.at(-1);
    // Output arrives in pieces.
    if (previous?.type === entry.type && (entry.type === "text" || entry.type === "stderr"))
      previous.text += entry.text;
    else rows.push({ at: entry.at, type: entry.type, text: textOf(entry) });
  }
  return rows;
}

function entryOn(line: string): (Entry & { at: string }) | undefined {
  try {
    return JSON.parse(line);
  } catch {
    // The window or a crash has cut it.
    return undefined;
  }
}

function textOf(entry: Entry): string {
  if (entry.type === "tool") return `${entry.name} ${entry.summary}`;
  if (entry.type === "ended") return [entry.state, entry.fault?.message].filter(Boolean).join(": ");
  return "text" in entry ? entry.text : "";
}
