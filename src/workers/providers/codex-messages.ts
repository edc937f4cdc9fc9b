// The parts of the app-server's messages that are read, and what they mean.
import type { Fault } from "../../core/call.ts";
import type { WorkerEvent } from "../provider.ts";
import { kindOfStatus } from "./faults.ts";

export interface Tokens {
  inputTokens: number;
  outputTokens: number;
}

interface TurnError {
  message: string;
  additionalDetails?: string | null;
  /** A name, or an object with that name as its one key. */
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null } | null> | null;
}

export interface Turn {
  id: string;
  status: string;
  error?: TurnError | null;
}

export interface Item {
  type: string;
  text?: string;
  clientId?: string | null;
  command?: string;
  changes?: { path: string }[];
  server?: string;
  tool?: string;
  query?: string;
}

export interface Notice {
  threadId?: string;
  turnId?: string;
  turn?: Turn;
  item?: Item;
  error?: TurnError;
  tokenUsage?: { total: Tokens };
}

export interface Message {
  id?: unknown;
  method?: string;
  params?: Notice;
  result?: unknown;
  error?: { message: string };
}

const KINDS: [RegExp, Fault["kind"]][] = [
  [/^unauthorized$/, "auth"],
  [/^(rate|usage|\w+Spend)LimitExceeded$/, "rate-limit"],
  [/^(internalServerError|serverOverloaded|\w+Unavailable|\w+ConnectionFailed|response\w+)$/, "server"],
];

export function statusOf({ codexErrorInfo: info }: TurnError): number | undefined {
  return (typeof info === "object" && Object.values(info ?? {})[0]?.httpStatusCode) || undefined;
}

export function faultOf(error: TurnError | null | undefined): Fault {
  if (!error) return { kind: "crash", message: "The turn failed, and Codex gave no reason." };
  const { codexErrorInfo: info, additionalDetails } = error;
  const message = additionalDetails || error.message;
  const status = statusOf(error);
  if (status) return { kind: kindOfStatus(status), message };
  // Codex has no name for a key that was never set.
  if (message.startsWith("Missing environment variable")) return { kind: "auth", message };
  const name = typeof info === "string" ? info : (Object.keys(info ?? {})[0] ?? "");
  return { kind: KINDS.find(([names]) => names.test(name))?.[1] ?? "crash", message };
}

export function toolOf({ type, command, changes, server, tool, query }: Item): WorkerEvent | undefined {
  if (type === "commandExecution") return { type: "tool", name: "shell", summary: command ?? "" };
  if (changes) return { type: "tool", name: "edit", summary: changes.map(({ path }) => path).join(" ") };
  if (type === "webSearch") return { type: "tool", name: "search", summary: query ?? "" };
  return tool ? { type: "tool", name: tool, summary: server ?? "" } : undefined;
}
