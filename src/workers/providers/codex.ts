import type { Fault } from "../../core/call.ts";
import type { Session, Setting } from "../provider.ts";
import {
  faultOf,
  type Item,
  type Message,
  type Notice,
  statusOf,
  type Tokens,
  type Turn,
  toolOf,
} from "./codex-messages.ts";
import { permissions } from "./codex-permissions.ts";
import { openExchange, type Reply, sessionOf } from "./exchange.ts";

/** Codex tries a refused login six times. One refusal may be a blip; two are not. */
const MOST_REFUSALS = 2;

const inputOf = (text: string): object[] => [{ type: "text", text }];

/** Codex, through `codex app-server`. */
export default function codex(setting: Setting): Session {
  const { worker, resume, emit } = setting;
  let threadId = resume;
  let turnId: string | undefined;
  let announced = false;
  let answer = "";
  let whole = false;
  let refusals = 0;
  let refused: Fault | null = null;
  let begun = (): void => {};
  let ended = (_turn: Turn): void => {};
  let steers = 0;
  const unread = new Map<unknown, string>();
  /** Codex counts from the start of each thread, across resumes. Its subagents have threads of their own. */
  const totals = new Map<unknown, Tokens>(resume ? [[resume, setting.usedBefore]] : []);

  const exchange = openExchange(setting.launch([...(worker.command ?? ["codex"]), "app-server"]), receive);
  const ask = <Result>(method: string, params: object): Promise<Result> => exchange.ask({ method, params });
  const interrupt = (): Promise<unknown> => ask("turn/interrupt", { threadId, turnId });

  function receive({ id, method, params, result, error }: Message): Reply | undefined {
    if (!method) return { id, result, fault: error ? { kind: "crash", message: error.message } : null };
    if (id !== undefined) exchange.send({ id, error: { code: -32601, message: "Nobody is here to answer." } });
    else if (params?.tokenUsage) count(params, params.tokenUsage.total);
    else if (params && params.threadId === threadId) notice(method, params);
    return undefined;
  }

  function count(from: Notice, total: Tokens): void {
    const before = totals.get(from.threadId);
    totals.set(from.threadId, total);
    // On resuming, Codex repeats the count of an earlier turn.
    if (from.threadId === threadId && from.turnId !== turnId) return;
    const inputTokens = Math.max(0, total.inputTokens - (before?.inputTokens ?? 0));
    const outputTokens = Math.max(0, total.outputTokens - (before?.outputTokens ?? 0));
    if (inputTokens + outputTokens > 0) emit({ type: "usage", inputTokens, outputTokens, costUsd: null });
  }

  function notice(method: string, { turn, item, error }: Notice): void {
    if (method === "turn/started" && turn) {
      turnId = turn.id;
      begun();
    } else if (method === "turn/completed" && turn) {
      ended(turn);
    } else if (method === "item/started" && item) {
      const tool = toolOf(item);
      if (tool) emit(tool);
    } else if (method === "item/completed" && item) completed(item);
    else if (method === "error" && error && statusOf(error) === 401 && ++refusals === MOST_REFUSALS) {
      refused = faultOf(error);
      interrupt().catch(() => {});
    }
  }

  function completed({ type, text, clientId }: Item): void {
    refusals = 0;
    if (type === "agentMessage" && text) {
      answer = text;
      emit({ type: "text", text: `${text}\n` });
    } else if (type === "userMessage") {
      unread.delete(clientId);
      // A thread is saved, and so can be resumed, only from its first message on.
      if (!announced && threadId) emit({ type: "session", session: threadId });
      announced = true;
    }
  }

  return sessionOf({
    async start(): Promise<void> {
      await ask("initialize", {
        clientInfo: { name: "keiyaku", version: "1" },
        capabilities: { experimentalApi: true },
      });
      exchange.send({ method: "initialized" });
      const options = {
        model: worker.model,
        developerInstructions: worker.systemPrompt || undefined,
        approvalPolicy: "never",
        ...(await permissions(setting)),
      };
      // Given a `cwd` for a new thread, Codex marks the repository as trusted in the user's configuration.
      if (resume) await ask("thread/resume", { ...options, threadId, cwd: setting.cwd, excludeTurns: true });
      else threadId = (await ask<{ thread: { id: string } }>("thread/start", options)).thread.id;
    },
    async turn(text, onBegun): Promise<Fault | null> {
      answer = "";
      refusals = 0;
      refused = null;
      begun = onBegun;
      const [{ status, error }] = await Promise.all([
        exchange.until<Turn>((settle) => {
          ended = settle;
        }),
        ask("turn/start", { threadId, input: inputOf(text), effort: worker.effort }),
      ]);
      whole = status === "completed";
      // An interrupt leaves the running command alive in the background.
      if (status === "interrupted") await ask("thread/backgroundTerminals/clean", { threadId }).catch(() => {});
      return refused ?? (status === "failed" ? faultOf(error) : null);
    },
    async steer(text): Promise<void> {
      const clientUserMessageId = `steer-${++steers}`;
      unread.set(clientUserMessageId, text);
      try {
        await ask("turn/steer", { threadId, expectedTurnId: turnId, clientUserMessageId, input: inputOf(text) });
      } catch (error) {
        unread.delete(clientUserMessageId);
        throw error;
      }
    },
    interrupt,
    async unread(): Promise<string[]> {
      const texts = [...unread.values()];
      unread.clear();
      return texts;
    },
    answer: () => answer,
    whole: () => whole,
    close: exchange.close,
  });
}
