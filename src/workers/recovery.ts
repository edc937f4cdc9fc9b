import { rmSync } from "node:fs";
import { type Call, calls, type Ending } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { ifPresent, readTail } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { sweep } from "../system/sweep.ts";
import { relayPath } from "./control.ts";
import { callFile } from "./order.ts";

/** A call as it truly is: if its supervisor has died, its processes are swept and its ending is recorded first. */
export async function currentCall(project: Project, id: string): Promise<Call> {
  const book = journal(project);
  const seen = book.get(calls, id);
  if (!seen) throw new Refusal("not-found", `There is no call ${id}.`, { about: [id] });
  const release = seen.state === "running" && tryLock(callFile(project, id, "lock"));
  if (!release) return seen;
  try {
    // The supervisor may have ended well between the first reading and the lock.
    const call = book.get(calls, id) ?? seen;
    if (call.state !== "running") return call;
    await sweep(call.token);
    if (process.platform !== "win32")
      for (const path of [call.socket, relayPath(call.socket)]) rmSync(path, { force: true });
    const fault = { kind: "crash", message: `The supervisor died.${lastWords(project, id)}` } as const;
    const ending: Omit<Ending, "answer"> = call.killAsked
      ? { state: "killed", fault: null }
      : { state: "failed", fault };
    return journal(project).append(calls, id, { kind: "ended", answer: "", orphaned: true, ...ending });
  } finally {
    release();
  }
}

/** The end of what a supervisor printed, on lines of its own, or nothing. */
export function lastWords(project: Project, id: string): string {
  const text = ifPresent(() => readTail(callFile(project, id, "supervisor.log"), 1000))?.text.trim();
  return text ? `\n${text}` : "";
}
