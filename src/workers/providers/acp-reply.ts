import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Setting } from "../provider.ts";

const ANSWER_LENGTH = 1_000_000;
const SUMMARY_LENGTH = 200;

/** What an agent says and does in one turn. */
export interface Reply {
  add(update: SessionUpdate): void;
  /** Takes in news of a tool call, and returns all that is known of it. */
  tool(news: ToolCallUpdate): ToolCallUpdate;
  /** The last message. */
  answer(): string;
}

export function openReply(emit: Setting["emit"]): Reply {
  const tools = new Map<string, ToolCallUpdate>();
  let answer = "";
  let message: string | null | undefined;
  let whole = false;

  function tool(news: ToolCallUpdate): ToolCallUpdate {
    const known = tools.get(news.toolCallId);
    const { toolCallId } = news;
    const kind = news.kind ?? known?.kind ?? "other";
    const title = news.title ?? known?.title ?? "";
    const status = news.status ?? known?.status ?? "pending";
    if (!known) whole = true;
    // A pending call may not have its arguments yet.
    if (status !== "pending" && (known?.status ?? "pending") === "pending")
      emit({ type: "tool", name: kind, summary: title.slice(0, SUMMARY_LENGTH) });
    const call = { toolCallId, kind, title, status };
    tools.set(toolCallId, call);
    return call;
  }

  return {
    tool,
    answer: () => answer.slice(-ANSWER_LENGTH).trim(),
    add(update): void {
      if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") tool(update);
      if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "text") return;
      const { text } = update.content;
      // Gemini CLI sets `reset` when it starts a broken message again.
      if (whole || update._meta?.reset || update.messageId !== message) answer = "";
      whole = false;
      message = update.messageId;
      answer = (answer.length > 2 * ANSWER_LENGTH ? answer.slice(-ANSWER_LENGTH) : answer) + text;
      emit({ type: "text", text });
    },
  };
}
