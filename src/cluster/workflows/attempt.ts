import { proxyActivities, setDefaultSignalHandler } from "@temporalio/workflow";
import type { AttemptInput, AttemptResult } from "../attempt-payloads.ts";

/** One turn of a worker, on whichever machine has its provider. A machine that falls silent loses it to another. */
export function attempt(input: AttemptInput): Promise<AttemptResult> {
  setDefaultSignalHandler(() => {});
  return proxyActivities<{ attempt(input: AttemptInput): Promise<AttemptResult> }>({
    taskQueue: input.queue,
    startToCloseTimeout: "30 days",
    heartbeatTimeout: "15 seconds",
    retry: { initialInterval: "500 ms", maximumInterval: "10 seconds", maximumAttempts: 10 },
  }).attempt(input);
}
