import type { VNode } from "preact";
import type { Receipt } from "../../../contracts/receipt.ts";
import { tokensOf } from "../../../core/call.ts";
import type { EvidenceStatus } from "../../../core/evidence.ts";
import { dollars } from "../../../text/fleet/spend.ts";
import type { CallRow } from "../../../workers/overview.ts";
import { Badge, type Tone } from "../ui/parts.tsx";

/** The worst first. */
export const EVIDENCE: Record<EvidenceStatus, { tone: Tone; mark: string }> = {
  unsatisfied: { tone: "bad", mark: "✕" },
  stale: { tone: "warn", mark: "↻" },
  missing: { tone: "plain", mark: "○" },
  satisfied: { tone: "good", mark: "✓" },
};

const STATES = { open: "plain", delivered: "accent", landed: "good", abandoned: "plain" } as const;
const CALLS = { running: "accent", done: "plain", failed: "bad", killed: "warn" } as const;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function isLive({ state }: Receipt): boolean {
  return state === "open" || state === "delivered";
}

export function State({ state }: Pick<Receipt, "state">): VNode {
  return <Badge tone={STATES[state]}>{state}</Badge>;
}

/** Each gate, by the worst of its requirements. */
export function Gates({ requirements }: Pick<Receipt, "requirements">): VNode {
  const gating = requirements.filter((requirement) => requirement.gating);
  return (
    <>
      {[...new Set(gating.map(({ gate }) => gate))].map((gate) => {
        const all = gating.filter((requirement) => requirement.gate === gate).map(({ status }) => status);
        const worst = (Object.keys(EVIDENCE) as EvidenceStatus[]).find((status) => all.includes(status)) ?? "missing";
        return (
          <Badge key={gate} tone={EVIDENCE[worst].tone}>
            <span role="img" aria-label={worst} title={worst}>
              {EVIDENCE[worst].mark}
            </span>{" "}
            {gate}
            {all.length > 1 && ` ${all.filter((status) => status === "satisfied").length}/${all.length}`}
          </Badge>
        );
      })}
    </>
  );
}

export function Staff({ worker, state, fault, usage }: CallRow): VNode {
  const tokens = tokensOf(usage);
  const spend = usage.costUsd === null ? tokens > 0 && `${compact.format(tokens)} tokens` : dollars(usage.costUsd);
  return (
    <span class={`staff ${CALLS[state]} ${state}`}>
      {[`${worker} ${fault ?? state}`, spend].filter(Boolean).join(" · ")}
    </span>
  );
}
