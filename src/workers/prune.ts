import { statSync } from "node:fs";
import { dirname } from "node:path";
import { calls } from "../core/call.ts";
import { journal } from "../store/journal.ts";
import { type Project, stateDir } from "../store/project.ts";
import { MEBIBYTE, namesIn, remove } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { callFile } from "./order.ts";

const MOST = { calls: 500, bytes: 1024 * MEBIBYTE };

/** Removes the files of the ended calls that are oldest. Their answers and usage stay in the journal. */
export function pruneCalls(project: Project, most = MOST): void {
  const stored = namesIn(stateDir(project, "calls"))
    .flatMap((name) =>
      name.startsWith(".") ? [] : namesIn(stateDir(project, "calls", name)).map((hex) => `aku/${name}/${hex}`),
    )
    .flatMap((id) => {
      const [events, said] = (["events.jsonl", "said.json"] as const).map((name) =>
        statSync(callFile(project, id, name), { throwIfNoEntry: false }),
      );
      return events ? [{ id, at: events.mtimeMs, size: events.size + (said?.size ?? 0) }] : [];
    })
    .sort((a, b) => b.at - a.at);
  let bytes = 0;
  for (const [index, { id, size }] of stored.entries()) {
    bytes += size;
    if ((index < most.calls && bytes <= most.bytes) || journal(project).get(calls, id)?.state === "running") continue;
    try {
      const lock = callFile(project, id, "lock");
      const release = tryLock(lock);
      if (release) remove(dirname(lock));
      release?.();
    } catch {
      // Another supervisor is removing it, and no call should fail over that.
    }
  }
}
