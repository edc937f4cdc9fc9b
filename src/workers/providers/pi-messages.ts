// The parts of Pi's messages that are read, and what they mean.
import type { Fault } from "../../core/call.ts";
import type { WorkerEvent } from "../provider.ts";
import { kindOfStatus } from "./faults.ts";

interface Used {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  totalTokens: number;
  cost?: { total: number };
}

export interface Said {
  role: string;
  content: { type: string; text?: string }[];
  usage?: Used;
  stopReason?: string;
  errorMessage?: string;
}

export interface Message {
  type: string;
  id?: unknown;
  success?: boolean;
  data?: unknown;
  error?: string;
  message?: Said;
  result?: { usage?: Used };
  aborted?: boolean;
  toolName?: string;
  args?: Record<string, unknown>;
  method?: string;
}

/** Pi has no field for the status, but starts its error with it: `401 …`, `OpenAI API error (401): …` or Google's JSON. */
const STATUS =
  /^(?:[\w .-]{1,60} error \(|\{\s*"error":\s*\{[^{}]{0,4000}?"code":\s*|\{.{0,40}\\"code\\":\s*)?([45]\d\d)\b/;
const NO_LOGIN = /^(No API key|No models? (available|selected)|Authentication failed|OAuth )/;
const NO_SERVER = /^(Connection error|Request timed out|fetch failed|terminated)/;

/** `message` is Pi's own error, never the model's words. */
export function faultOf(message = "Pi failed and gave no reason."): Fault {
  if (NO_LOGIN.test(message)) return { kind: "auth", message };
  if (NO_SERVER.test(message)) return { kind: "server", message };
  return { kind: kindOfStatus(Number(STATUS.exec(message)?.[1])), message };
}

/** Pi counts cached input apart, and prices a model that it has no price for at nothing. */
export function usageOf({ input, output, cacheRead, cacheWrite, cost }: Used): WorkerEvent {
  const inputTokens = input + cacheRead + cacheWrite;
  return { type: "usage", inputTokens, outputTokens: output, costUsd: cost?.total || null };
}

export function summaryOf(args: Message["args"]): string {
  return String(args?.command ?? args?.pattern ?? args?.path ?? "");
}
