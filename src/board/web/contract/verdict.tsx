import type { VNode } from "preact";
import type { Receipt } from "../../../contracts/receipt.ts";
import { unmet } from "../../../core/evidence.ts";
import { few } from "../../../core/plain.ts";
import { Refusal } from "../../../core/refusal.ts";
import { call } from "../api.ts";
import { Button } from "../ui/parts.tsx";
import { Prompt } from "../ui/prompt.tsx";
import { toast, useAction } from "../ui/toast.tsx";

/** A check that could not run leaves no evidence, so it is reported here. */
export async function runChecks(contract: string): Promise<Receipt> {
  const receipt = (await call("verify", { contracts: [contract] })) as Receipt;
  const [stop] = receipt.stops;
  if (stop) throw new Refusal("stopped", `${stop.label} could not run: ${stop.reason}`);
  return receipt;
}

function outcomeOf({ state, target, requirements }: Receipt): string {
  if (state === "landed") return `Approved and landed on ${target}.`;
  const lacking = state === "open" ? ["a delivery"] : unmet(requirements).map(({ label }) => label);
  return lacking.length > 0 ? `Approved. It still waits for: ${few(lacking, 3)}` : "Approved. It has not landed yet.";
}

export function Verdict(about: { contract: string; seen: string }): VNode {
  const [busy, start] = useAction();
  const approve = async (): Promise<void> => {
    const receipt = await call("review", { ...about, satisfied: true });
    // Each landing makes the other deliveries' checks stale, which would cost every review a second click.
    const lacking = receipt.state === "delivered" && receipt.conflicts.length === 0 ? unmet(receipt.requirements) : [];
    const onlyChecks = lacking.length > 0 && lacking.every(({ index, status }) => index && status !== "unsatisfied");
    if (onlyChecks) toast("Approved. Running its checks…");
    toast(outcomeOf(onlyChecks ? await runChecks(about.contract) : receipt));
  };
  return (
    <span class="cluster verdict">
      <Prompt
        action="Reject"
        title="Reject this change"
        label="Reason"
        onSubmit={(summary) => call("review", { ...about, unsatisfied: true, summary })}
      />
      <Button kind="primary" busy={busy} onClick={() => start(approve)}>
        Approve
      </Button>
    </span>
  );
}
