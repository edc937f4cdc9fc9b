import { askHook, onlyLooks, type Stop, textOf } from "./ask-hook.ts";
import type { Pi, PiContext } from "./pi-api.ts";

const SUMMARY = "The context was cleared for the next task of a Kkachi loop. Earlier work is in the files.";

export function registerLoop(pi: Pi, node: string): void {
  async function ask({ cwd, sessionManager, ui }: PiContext, more: Partial<Stop>): Promise<string | undefined> {
    const { prompt, message } = await askHook(node, "pi", { session_id: sessionManager.getSessionId(), cwd, ...more });
    if (message) ui.notify(`Kkachi: ${message}`, "info");
    return prompt;
  }

  pi.on("input", async ({ text, source }, context) => {
    if (source !== "extension" && !onlyLooks(text)) await ask(context, { interrupted: true });
    // Pi drops the quotes around a prompt's arguments, which tell an option's value from the goal.
    const words = /^\/kkachi-loop\s+(.+)/s.exec(text)?.[1];
    return words && { action: "transform", text: `/kkachi-loop "${words.replaceAll('"', '\\"')} "` };
  });

  pi.on("agent_settled", async ({ aborted }, context) => {
    if (aborted) await ask(context, { interrupted: true });
  });

  pi.on("agent_before_settle", async (event, context) => {
    // A model that fails would use up every iteration.
    if (event.outcome !== "completed" || context.hasPendingMessages()) return undefined;
    const reply = event.context.contextMessages.findLast(({ role }) => role === "assistant");
    const content = await ask(context, { last_assistant_message: textOf(reply?.content ?? []) });
    if (content === undefined || context.hasPendingMessages()) return undefined;
    const fresh = { type: "compaction", summary: SUMMARY, firstKeptEntryId: null };
    const prompt = { type: "custom_message", customType: "kkachi", content, display: true };
    return { continue: true, entries: [...event.entries, fresh, prompt] };
  });
}
