import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@temporalio/client";
import { STOP, TELL, type Told } from "../attempt-payloads.ts";

const RETRY_MS = 500;

/** Gives each signal of a workflow once, from its first, until `over` aborts. The server holds the request meanwhile. */
export async function followSignals(
  client: Client,
  execution: { workflowId: string; runId: string } | undefined,
  over: AbortSignal,
  on: { stop(): void; tell(told: Told): unknown },
): Promise<void> {
  const { namespace, loadedDataConverter } = client.options;
  let nextPageToken: Uint8Array | null = null;
  let seen = 0;
  while (execution && !over.aborted) {
    try {
      const request = { namespace, execution, nextPageToken, waitNewEvent: true };
      const page = await client.connection.withAbortSignal(over, () =>
        client.workflowService.getWorkflowExecutionHistory(request),
      );
      for (const { eventId, workflowExecutionSignaledEventAttributes: signal } of page.history?.events ?? []) {
        if (Number(eventId) <= seen) continue;
        seen = Number(eventId);
        const [payload] = signal?.input?.payloads ?? [];
        if (signal?.signalName === STOP) on.stop();
        if (signal?.signalName === TELL && payload) on.tell(loadedDataConverter.payloadConverter.fromPayload(payload));
      }
      if (page.nextPageToken.length === 0) return;
      nextPageToken = page.nextPageToken as Uint8Array;
    } catch {
      // The server is away, and may not know the page when it is back.
      nextPageToken = null;
      await sleep(RETRY_MS);
    }
  }
}
