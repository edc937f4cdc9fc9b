// What the two ends of a remote attempt tell each other. The coordinator reads it all through these schemas.
import * as v from "valibot";
import type { Rules } from "../core/contract.ts";
import type { WorkerDefinition } from "../workers/provider.ts";

/** Temporal refuses a payload over 2 MB, and complains from 512 kB. */
export const MOST_BYTES = { prompt: 1_500_000, answer: 250_000, events: 200_000 };

export interface AttemptInput {
  /** The start of its refs, which end in `sent` or the number of a run. */
  refs: string;
  queue: string;
  /** A relative program lies in the clone. */
  worker: WorkerDefinition;
  prompt: string;
  attempt: number;
  readonly: boolean;
  /** A budget holds it, so usage must be reported as replies arrive. */
  capped: boolean;
  contract: string | undefined;
  debt: string | null;
  setup: Rules["setup"];
  /** `commit` holds the files. `head` and `merging` are what git should say of them. */
  work: { commit: string; head: string; merging: string | null; isTarget: boolean };
}

/** The signals. The activity reads them from the workflow's history, so one that is retried misses none. */
export const TELL = "tell";
export const STOP = "stop";

export interface Told {
  id: string;
  text: string;
}

const amount = v.pipe(v.number(), v.minValue(0), v.maxValue(1e15));
const KINDS = ["auth", "rate-limit", "server", "crash", "unstartable", "stall", "timeout"] as const;

const progress = {
  /** Temporal's count of the activity's tries. Each counts its events and usage from nothing. */
  run: amount,
  machine: v.string(),
  /** All that this run has used, so that a report may be missed or read twice. */
  usage: v.object({ inputTokens: amount, outputTokens: amount, costUsd: v.nullable(amount) }),
  /** How many events it has had, of which `events` are the last. */
  count: amount,
  events: v.array(
    v.variant("type", [
      v.object({ type: v.picklist(["text", "stderr", "cut"]), text: v.string() }),
      v.object({ type: v.literal("tool"), name: v.string(), summary: v.string() }),
    ]),
  ),
};

/** It travels in heartbeats, which add nothing to a workflow's history. */
export const progressSchema = v.object(progress);

export const resultSchema = v.object({
  ...progress,
  answer: v.string(),
  fault: v.nullable(v.object({ kind: v.picklist(KINDS), message: v.string(), retryAfterMs: v.optional(amount) })),
  /** The turn reached its own end. */
  whole: v.boolean(),
  /** The ids of the messages that reached the worker. */
  heard: v.array(v.string()),
  /** Its files, if they changed. */
  commit: v.nullable(v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/))),
});

export type AttemptProgress = v.InferOutput<typeof progressSchema>;
export type AttemptResult = v.InferOutput<typeof resultSchema>;
