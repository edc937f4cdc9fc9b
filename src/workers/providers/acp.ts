import type { Session, Setting } from "../provider.ts";
import { acpSession } from "./acp-session.ts";

/** Any program that speaks the Agent Client Protocol on stdio. The protocol has no system prompt and no steering. */
export default function acp(setting: Setting): Session {
  const { worker, resume, usedBefore, emit } = setting;
  let spent = usedBefore.costUsd ?? 0;
  return acpSession(setting, {
    argv: worker.command ?? [],
    choices: { model: worker.model, effort: worker.effort },
    preface: resume ? "" : worker.systemPrompt,
    updated(update): void {
      if (update.sessionUpdate !== "usage_update" || update.cost?.currency !== "USD") return;
      // The amount is the session's total. One that fell was counted afresh by a new process.
      const { amount } = update.cost;
      if (amount === spent) return;
      emit({ type: "usage", inputTokens: 0, outputTokens: 0, costUsd: amount > spent ? amount - spent : amount });
      spent = amount;
    },
    ended(tokens): void {
      if (!tokens) return;
      const inputTokens = tokens.inputTokens + tokens.cachedReadTokens + tokens.cachedWriteTokens;
      emit({ type: "usage", inputTokens, outputTokens: tokens.outputTokens + tokens.thoughtTokens, costUsd: null });
    },
  });
}
