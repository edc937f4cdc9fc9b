import type { VNode } from "preact";
import type { DebtStatus } from "../../../debts/ledger.ts";
import { Badge, type Tone } from "../ui/parts.tsx";

export const STATUSES: Record<DebtStatus, { label: string; tone: Tone }> = {
  ready: { label: "Ready", tone: "good" },
  blocked: { label: "Blocked", tone: "plain" },
  held: { label: "Held", tone: "accent" },
  aside: { label: "Set aside", tone: "bad" },
  proposed: { label: "Proposed", tone: "warn" },
  done: { label: "Done", tone: "plain" },
  drop: { label: "Dropped", tone: "plain" },
};

export function Status({ status }: { status: DebtStatus }): VNode {
  return <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>;
}

export function Priority({ priority }: { priority: number }): VNode {
  return <span class={`debt-priority p${priority}`}>P{priority}</span>;
}
