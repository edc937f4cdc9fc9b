// Translates between each host's hook and the loop's one decision.
import * as v from "valibot";
import type { Context } from "../core/context.ts";
import { asRefusal, usage } from "../core/refusal.ts";
import { advance, forgetRequest } from "../loop/advance.ts";
import { BECAUSE } from "../loop/decide.ts";
import { claim, digest, TOKEN } from "../loop/owner.ts";
import { launchNote } from "../setup/hosts/skills.ts";
import { readTail } from "../system/files.ts";

const text = v.nullish(v.string(), "");
const inputSchema = v.object({
  session_id: text,
  hook_event_name: text,
  transcript_path: text,
  /** From a plugin whose host keeps no transcript file: any text of the conversation that may hold setup's token. */
  transcript: text,
  last_assistant_message: text,
  prompt_response: text,
  prompt: text,
  prompt_id: text,
  turn_id: text,
  interrupted: v.nullish(v.boolean(), false),
});
type Input = v.InferOutput<typeof inputSchema>;

interface Dialect {
  go(prompt: string): object;
  /** `message` is for the user, and is absent when the loop is not this conversation's concern. */
  stop(because: string, message?: string): object;
  /** The same for every round that follows from one prompt of the user's. */
  request?(input: Input): string;
  accumulates?: boolean;
}

const notice: Dialect["stop"] = (_because, message) => ({ systemMessage: message && `Kkachi: ${message}` });
const block: Dialect["go"] = (reason) => ({ decision: "block", reason });
const neutral: Dialect = {
  go: (prompt) => ({ go: true, prompt }),
  stop: (because, message) => ({ go: false, because, message }),
};
const DIALECTS = new Map<string, Dialect>(
  Object.entries<Dialect>({
    claude: { go: block, stop: notice, request: (input) => input.prompt_id },
    codex: { go: block, stop: notice, request: (input) => input.turn_id },
    gemini: {
      go: (reason) => ({
        decision: "deny",
        reason,
        hookSpecificOutput: { hookEventName: "AfterAgent", clearContext: true },
      }),
      stop: notice,
      request: (input) => input.prompt && digest(input.prompt),
      accumulates: true,
    },
    opencode: neutral,
    pi: neutral,
  }),
);

/** Prompts that are not the user's own: the loop's, and a host's report on a background job. */
const AUTOMATIC = /^\s*(Kkachi iteration \d|<task-notification>|<hook_prompt)/;
/** A host may run a slash command's shell line, and so setup, before it announces the prompt. */
const STARTS_LOOP = /^\s*\/(keiyaku|kkachi)\S*loop\b/;
const TRANSCRIPT_TAIL = 64 * 1024 * 1024;

export async function answerHook(host: string, raw: unknown, context: Context): Promise<object> {
  const dialect = DIALECTS.get(host);
  if (!dialect) throw usage(`There is no host "${host}".`);
  const input = v.parse(inputSchema, raw);
  const from = { host, conversation: input.session_id };
  const owned = await claim(context, from, () => [
    input.prompt,
    input.transcript,
    input.last_assistant_message,
    input.transcript_path && readTail(input.transcript_path, TRANSCRIPT_TAIL).text,
  ]);
  if (!owned) return dialect.stop("not-owner");
  const submitted = ["UserPromptSubmit", "BeforeAgent"].includes(input.hook_event_name);
  if (submitted && [AUTOMATIC, STARTS_LOOP, TOKEN].some((pattern) => input.prompt.search(pattern) >= 0)) {
    await forgetRequest(context);
    return dialect.stop("no-turn");
  }
  try {
    const decision = await advance(context, {
      from,
      reply: dialect.accumulates ? input.prompt_response : input.last_assistant_message,
      accumulates: dialect.accumulates,
      request: dialect.request?.(input) || undefined,
      interrupted: submitted || input.interrupted,
    });
    if (!decision) return dialect.stop("no-loop");
    return decision.go
      ? dialect.go(`${decision.prompt}\n\n${launchNote("kkachi")}`)
      : dialect.stop(decision.because, BECAUSE[decision.because]);
  } catch (error) {
    return dialect.stop("error", asRefusal(error).message);
  }
}
