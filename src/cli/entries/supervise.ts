import { readFileSync, writeSync } from "node:fs";
import { supervise } from "../../workers/supervisor.ts";

function started(): void {
  try {
    writeSync(1, "started\n");
  } catch {
    // The caller has gone, and the call goes on without it.
  }
}

/** Reads its order on stdin and prints one line when the call has begun. */
export function main(): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  return supervise(JSON.parse(readFileSync(0, "utf8")), stop, started);
}
