import {
  type AnyMessage,
  client,
  type PermissionOption,
  RequestError,
  type RequestPermissionResponse,
  type SessionUpdate,
  type StopReason,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import * as v from "valibot";
import type { Fault } from "../../core/call.ts";
import type { Env } from "../../core/context.ts";
import type { Outcome, Session, Setting } from "../provider.ts";
import { type Choices, openSession, Unfit } from "./acp-opening.ts";
import { openReply, type Reply } from "./acp-reply.ts";
import { kindOfStatus } from "./faults.ts";
import { openLines } from "./lines.ts";

const count = v.fallback(v.number(), 0);

/** Not yet a stable part of the protocol, so the SDK neither types nor checks it. */
const tokensSchema = v.object({
  inputTokens: count,
  outputTokens: count,
  thoughtTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
});

/** How one agent differs from the next. */
export interface Dialect {
  argv: string[];
  env?: Env;
  choices: Choices;
  /** Goes before the first prompt. */
  preface?: string;
  /** A second prompt joins the running turn. Other agents cancel the turn or refuse. */
  steers?: boolean;
  opened?(session: string): Promise<void>;
  updated?(update: SessionUpdate): void;
  /** After each turn, with the tokens that the agent reported for it. */
  ended(tokens: v.InferOutput<typeof tokensSchema> | undefined): void | Promise<void>;
  /** The model server's HTTP status behind an error, where that is not the error's code. */
  statusOf?(error: RequestError): number | undefined;
}

const OPENING_SECONDS = 120;

/** An agent ignores a cancellation that arrives before it has begun the turn. */
const CANCEL_AGAIN_MS = 500;

const AUTH_REQUIRED = RequestError.authRequired().code;

const CUT_SHORT: Partial<Record<StopReason, string>> = {
  max_tokens: "The agent ran out of tokens.",
  max_turn_requests: "The agent stopped at its limit of model requests, or found itself in a loop.",
  refusal: "The model refused to go on.",
  cancelled: "The agent cancelled its turn.",
};

interface Stop {
  stopReason: StopReason;
  usage?: unknown;
}

interface Turn {
  /** Absent until the prompt is sent, since loading a session replays its history as updates. */
  reply?: Reply;
  requests: Promise<Stop>[];
  interrupted: boolean;
}

/** A conversation over the Agent Client Protocol. */
export function acpSession(setting: Setting, dialect: Dialect): Session {
  const program = setting.launch(dialect.argv, dialect.env);
  // The SDK's own framing answers each stray line with an error, and would let a program print junk for ever.
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const inbox = incoming.writable.getWriter();
  const lines = openLines<AnyMessage>(program, (message) => void inbox.write(message).catch(() => {}));
  lines.gone.then(() => inbox.close()).catch(() => {});
  let turn: Turn | undefined;
  let sessionId = "";
  let preface = dialect.preface;

  const connection = client()
    .onNotification("session/update", ({ params }) => {
      if (!turn?.reply || params.sessionId !== sessionId) return;
      turn.reply.add(params.update);
      dialect.updated?.(params.update);
    })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) =>
      turn?.reply && !turn.interrupted
        ? choose(options, permits(setting, turn.reply.tool(toolCall)))
        : { outcome: { outcome: "cancelled" } },
    )
    .connect({ readable: incoming.readable, writable: new WritableStream({ write: lines.send }) });
  const { agent } = connection;

  async function open(): Promise<void> {
    const silence = `${dialect.argv[0]} opened no ACP session in ${OPENING_SECONDS} s.`;
    const timer = setTimeout(() => connection.close(new Unfit(silence)), OPENING_SECONDS * 1000);
    const id = await openSession(agent, setting, dialect.choices).finally(() => clearTimeout(timer));
    await dialect.opened?.(id);
    sessionId = id;
  }

  function send({ requests }: Turn, text: string): void {
    // Agents take a leading / or $ for a command of their own, and OpenCode drops one that it does not know.
    const prompt = [{ type: "text" as const, text: /^\s*[/$]/.test(text) ? `Message:\n${text}` : text }];
    const request = agent.request<Stop>("session/prompt", { sessionId, prompt });
    request.catch(() => {});
    requests.push(request);
  }

  async function faultOf(error: unknown): Promise<Fault> {
    if (error instanceof Unfit) return { kind: "unstartable", message: error.message };
    if (error instanceof RequestError) {
      const kind = error.code === AUTH_REQUIRED ? "auth" : kindOfStatus(dialect.statusOf?.(error) ?? error.code);
      const { details } = Object(error.data);
      return { kind, message: typeof details === "string" ? `${error.message}: ${details}` : error.message };
    }
    return connection.signal.aborted ? lines.gone : { kind: "crash", message: (error as Error).message };
  }

  function cancel(): void {
    if (turn?.interrupted && turn.reply) agent.notify("session/cancel", { sessionId }).catch(() => {});
  }

  return {
    async prompt(text): Promise<Outcome> {
      const current: Turn = { requests: [], interrupted: false };
      turn = current;
      const reminder = setInterval(cancel, CANCEL_AGAIN_MS);
      let last: Stop | undefined;
      let error: unknown;
      try {
        if (!sessionId) await open();
        current.reply = openReply(setting.emit);
        // Sent even if interrupted by now, so that the next turn has this text in its history.
        send(current, preface ? `${preface}\n\n${text}` : text);
        preface = undefined;
        // Steering adds to the list meanwhile.
        for (const request of current.requests) last = await request;
      } catch (caught) {
        error = caught;
      }
      turn = undefined;
      clearInterval(reminder);
      const tokens = v.safeParse(tokensSchema, last?.usage);
      await dialect.ended(tokens.success ? tokens.output : undefined);
      const answer = current.reply?.answer() ?? "";
      if (error) return { answer, fault: await faultOf(error) };
      const message = last && !current.interrupted && CUT_SHORT[last.stopReason];
      return { answer, fault: message ? { kind: "crash", message } : null };
    },
    async steer(text): Promise<boolean> {
      if (!dialect.steers || !turn?.reply || turn.interrupted) return false;
      send(turn, text);
      return true;
    },
    interrupt(): void {
      if (turn) turn.interrupted = true;
      cancel();
    },
    close: lines.close,
  };
}

function permits({ readonly, confined, unattended }: Setting, { kind }: ToolCallUpdate): boolean {
  if (kind === "read" || kind === "search" || kind === "think") return true;
  if (!readonly) return unattended;
  // Only the sandbox can keep a command from writing.
  return confined && kind !== "edit" && kind !== "delete" && kind !== "move";
}

/** Never "always", which agents save in the user's own settings. */
function choose(options: PermissionOption[], allow: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allow ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}
