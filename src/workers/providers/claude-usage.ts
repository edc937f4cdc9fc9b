// Claude states its usage when a turn ends, which is too late for a budget. So it is also asked after each reply.
import { NO_USAGE, tokensOf, type Usage } from "../../core/call.ts";

type Counts = Record<`${"input" | "output" | "cacheReadInput" | "cacheCreationInput"}Tokens` | "costUSD", number>;
export type ByModel = Record<string, Counts>;

export interface Tally {
  /** Takes the session's totals at some moment. The first such reading is where counting starts. */
  read(totals: ByModel): void;
  /** Takes a turn's result, and reports what the readings have missed. */
  settle(totals: ByModel | undefined, ofTurn: ByModel | undefined): void;
}

export function tally(usedBefore: Usage, report: (used: Usage) => void): Tally {
  let settled = usedBefore;
  /** The totals at the first reading of this turn, or at the end of the last, and at the newest reading. */
  let span: { first: Usage; last: Usage } | undefined;
  return {
    read(totals): void {
      const now = sum(totals);
      span ??= { first: now, last: now };
      const used = less(now, span.last);
      if (tokensOf(used) === 0) return;
      span.last = now;
      report(used);
    },
    settle(totals, ofTurn): void {
      const now = sum(totals);
      // A total that fell was counted afresh, as after a crash.
      const whole = ofTurn ? sum(ofTurn) : now.inputTokens < settled.inputTokens ? now : less(now, settled);
      const used = span ? less(whole, less(span.last, span.first)) : whole;
      settled = now;
      span = { first: now, last: now };
      if (tokensOf(used) > 0) report(used);
    },
  };
}

/** Counts subagents and cached input too. */
function sum(models: ByModel = {}): Usage {
  return Object.values(models).reduce<Usage>(
    (all, model) => ({
      inputTokens: all.inputTokens + model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens,
      outputTokens: all.outputTokens + model.outputTokens,
      costUsd: (all.costUsd ?? 0) + model.costUSD,
    }),
    NO_USAGE,
  );
}

function less(a: Usage, b: Usage): Usage {
  const by = (field: keyof Usage): number => Math.max(0, (a[field] ?? 0) - (b[field] ?? 0));
  return { inputTokens: by("inputTokens"), outputTokens: by("outputTokens"), costUsd: by("costUsd") };
}
