// Started detached, once for each call. It reads its order on stdin and prints one line when the call has begun.
import { readFileSync, writeSync } from "node:fs";
import { supervise } from "../../workers/supervisor.ts";

const stop = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

function started(): void {
  try {
    writeSync(1, "started\n");
  } catch {
    // The caller has gone, and the call goes on without it.
  }
}

void supervise(JSON.parse(readFileSync(0, "utf8")), stop, started).then(() => process.exit(0));
