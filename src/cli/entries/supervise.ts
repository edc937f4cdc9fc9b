import { readFileSync, writeSync } from "node:fs";
import type { Order } from "../../workers/order.ts";
import { type StandIn, supervise } from "../../workers/supervisor.ts";

const standIn: StandIn = async (...given) => (await import("../../cluster/stand-in.ts")).standIn(...given);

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
  const order: Order = JSON.parse(readFileSync(0, "utf8"));
  return supervise(order, stop, started, order.remote ? standIn : undefined);
}
