import { randomUUID } from "node:crypto";
import type { Fault } from "../../core/call.ts";
import { oneLine } from "../../core/plain.ts";
import type { Outcome, Session, Setting } from "../provider.ts";
import { type ByModel, tally } from "./claude-usage.ts";
import { kindOfStatus } from "./faults.ts";
import { openLines } from "./lines.ts";

type Block = { type: "text"; text: string } | { type: "tool_use"; name: string; input: Record<string, unknown> };

interface Result {
  type: "result";
  is_error: boolean;
  subtype: string;
  result?: string;
  errors?: string[];
  api_error_status?: number | null;
  modelUsage?: ByModel;
  model_usage_since_last_result?: ByModel;
}

type Message =
  | Result
  | { type: "system"; subtype: "init"; session_id: string }
  | { type: "system"; subtype: "api_retry"; attempt: number; retry_delay_ms: number; error_status: number | null }
  | { type: "assistant"; message: { content: Block[] }; parent_tool_use_id: string | null; error?: string }
  | { type: "stream_event"; event: { type: string } }
  | { type: "control_response"; response: { response?: { session?: { model_usage?: ByModel } } } }
  | { type: "user"; uuid: string }
  | { type: "rate_limit_event"; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: "control_request"; request_id: string; request: { subtype: string; tool_name?: string; input?: object } };

interface Turn {
  answer: string;
  /** What is known of a failure before the result tells of it. */
  trouble: Partial<Fault>;
  interrupted: boolean;
  end(outcome: Outcome): void;
}

/** Errors that Claude names when it has no HTTP status, as when nobody has logged in. */
const KINDS: Record<string, Fault["kind"]> = {
  authentication_failed: "auth",
  billing_error: "rate-limit",
  rate_limit: "rate-limit",
  server_error: "server",
};

/** These wait for a person, leave the worktree or outlast the call. */
const UNFIT = ["AskUserQuestion", "EnterPlanMode", "EnterWorktree", "CronCreate", "ScheduleWakeup"];

/** Claude Code over two-way stream JSON. */
export default function claude(setting: Setting): Session {
  const { worker, emit } = setting;
  /** Steers that the model has not seen yet, by the id that Claude echoes once it has. */
  const unheard = new Map<string, string>();
  let turn: Turn | undefined;
  let session: string | undefined;
  const usage = tally(setting.usedBefore, (used) => emit({ type: "usage", ...used }));

  // With background tasks, a turn could end before its work does.
  const program = setting.launch(commandLine(setting), { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" });
  const lines = openLines<Message>(program, (message) => {
    if (message.type === "control_request") {
      const response = {
        subtype: "success",
        request_id: message.request_id,
        response: permission(message.request, setting),
      };
      lines.send({ type: "control_response", response });
    } else if (message.type === "control_response") {
      const totals = message.response.response?.session?.model_usage;
      if (totals) usage.read(totals);
    } else if (message.type === "user") unheard.delete(message.uuid);
    else if (message.type === "result") conclude(message);
    else if (turn) follow(message, turn);
  });
  const ask = (request: object): void => lines.send({ type: "control_request", request_id: randomUUID(), request });
  const say = (content: string, uuid = randomUUID()): void =>
    lines.send({ type: "user", uuid, message: { role: "user", content } });
  // On the command line, a long system prompt would not fit.
  ask({ subtype: "initialize", appendSystemPrompt: worker.systemPrompt || undefined });
  const askUsage = (): unknown => setting.capped() && ask({ subtype: "get_usage", skip_behaviors: true });
  askUsage();

  function follow(message: Message, current: Turn): void {
    if (message.type === "stream_event") {
      if (message.event.type === "message_stop") askUsage();
    } else if (message.type === "assistant") {
      // A subagent's replies are not streamed.
      if (message.parent_tool_use_id) askUsage();
      if (message.error) return void Object.assign(current.trouble, { kind: KINDS[message.error] });
      for (const block of message.message.content) {
        if (block.type === "tool_use") emit({ type: "tool", name: block.name, summary: summarise(block.input) });
        if (block.type !== "text" || message.parent_tool_use_id) continue;
        current.answer = block.text;
        emit({ type: "text", text: `${block.text}\n` });
      }
    } else if (message.type === "rate_limit_event") {
      const { status, resetsAt } = message.rate_limit_info;
      if (status === "rejected" && resetsAt) current.trouble.retryAfterMs = Math.max(0, resetsAt * 1000 - Date.now());
    } else if (message.type === "system" && message.subtype === "init" && message.session_id !== session) {
      session = message.session_id;
      emit({ type: "session", session });
    } else if (message.type === "system" && message.subtype === "api_retry") {
      // Claude retries a bad login for three minutes. It gets one retry, which is when it renews an expired token.
      if (kindOfStatus(message.error_status) !== "auth" || message.attempt < 2) return;
      current.trouble = { kind: "auth", message: `Claude Code's login was refused with HTTP ${message.error_status}.` };
      interrupt();
    }
  }

  function conclude(result: Result): void {
    usage.settle(result.modelUsage, result.model_usage_since_last_result);
    if (!turn) return;
    const fault = faultOf(result, turn);
    // A steer that came during the last reply gets a turn of its own, whose answer is the one that counts.
    if (!fault && !turn.interrupted && unheard.size > 0) return;
    turn.end({
      answer: (!result.is_error && result.result) || turn.answer,
      fault,
      whole: !result.is_error && unheard.size === 0,
    });
    turn = undefined;
  }

  function interrupt(): void {
    if (!turn) return;
    turn.interrupted = true;
    ask({ subtype: "interrupt", cancel_queued: true });
  }

  return {
    prompt(text): Promise<Outcome> {
      // An interrupt drops the steers that still wait, so they go again.
      say([...unheard.values(), text].join("\n\n"));
      unheard.clear();
      return new Promise((end) => {
        const current: Turn = { answer: "", trouble: {}, interrupted: false, end };
        turn = current;
        void lines.gone.then((fault) => end({ answer: current.answer, fault }));
      });
    },
    async steer(text): Promise<boolean> {
      // Claude holds back what may be a slash command, and may never echo it.
      if (!turn || turn.interrupted || text.trimStart().startsWith("/")) return false;
      const uuid = randomUUID();
      unheard.set(uuid, text);
      say(text, uuid);
      return true;
    },
    interrupt,
    close: lines.close,
  };
}

function commandLine({ worker, readonly, confined, resume }: Setting): string[] {
  const options = {
    "input-format": "stream-json",
    "output-format": "stream-json",
    // Unlike its mode that bypasses permissions, answering each request works for root too.
    "permission-prompt-tool": "stdio",
    "permission-mode": readonly ? "default" : "acceptEdits",
    disallowedTools: [...UNFIT, ...(readonly ? ["Edit", "Write", "NotebookEdit"] : [])].join(","),
    // With no sandbox, only the lack of a shell and of the project's hooks keeps a call from writing.
    ...(readonly && !confined && { tools: "Read,Grep,Glob", "setting-sources": "user" }),
    model: worker.model,
    effort: worker.effort,
    resume,
  };
  return [
    ...(worker.command ?? ["claude"]),
    ...[
      "--print",
      "--verbose",
      "--replay-user-messages",
      "--include-partial-messages",
      ...(readonly ? ["--strict-mcp-config"] : []),
    ],
    ...Object.entries(options).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
  ];
}

function permission({ input }: { input?: object }, { unattended }: Setting): object {
  if (unattended) return { behavior: "allow", updatedInput: input };
  return { behavior: "deny", message: "There is no sandbox, and nobody is here to approve this." };
}

function faultOf(result: Result, { trouble, interrupted }: Turn): Fault | null {
  if (!result.is_error || (interrupted && !trouble.message)) return null;
  const kind = result.api_error_status ? kindOfStatus(result.api_error_status) : (trouble.kind ?? "crash");
  return {
    ...trouble,
    kind,
    message: trouble.message ?? (result.result || result.errors?.join("\n") || result.subtype),
  };
}

function summarise(input: Record<string, unknown>): string {
  const main = input.command ?? input.file_path ?? input.pattern ?? input.description ?? JSON.stringify(input);
  return oneLine(String(main).slice(0, 1000), 200);
}
