import { openContract } from "../contracts/find.ts";
import { type Call, calls, type Delivery, inboxOf, overLimit } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { MEBIBYTE, tooLarge } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { launchCall, orderFor } from "./calls.ts";
import { attend } from "./control.ts";
import { findWorker } from "./definition.ts";
import { callFile, type Order } from "./order.ts";
import { readSaid } from "./recap.ts";
import { currentCall } from "./recovery.ts";

const INBOX_LIMIT = 4 * MEBIBYTE;

/** How long to wait for a living supervisor to say what it did with a message. */
const RECEIPT_MS = 10_000;

/** Puts a message in the journal, and sees to it that a supervisor has it. */
export function tellCall(
  project: Project,
  id: string,
  message: { text: string; interrupt: boolean },
): Promise<Delivery | "resumed"> {
  // One teller at a time, so that an ended call gets one new supervisor.
  return withLock(callFile(project, id, "tell.lock"), project.signal, async () => {
    const book = journal(project);
    const before = await currentCall(project, id);
    const size = [...inboxOf(before), message].reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    if (size > INBOX_LIMIT) throw tooLarge("The text that waits for one call", INBOX_LIMIT);
    // What would refuse a resumption does so before the message is recorded.
    const order = before.state === "running" ? undefined : await resumption(project, before);
    const seq = inboxOf(book.append(calls, id, { kind: "told", ...message })).at(-1)?.seq;
    for (const deadline = performance.now() + RECEIPT_MS; ; ) {
      const call = await currentCall(project, id);
      const waiting = inboxOf(call).find((message) => message.seq === seq);
      if (waiting && !waiting.taken && call.state !== "running") {
        await launchCall(project, order ?? (await resumption(project, call)));
        return "resumed";
      }
      if (!waiting || waiting.taken || performance.now() > deadline) return deliveryOf(project, id, seq);
      await attend(call.socket, 25, project.signal);
    }
  });
}

function deliveryOf(project: Project, id: string, seq: number | undefined): Delivery {
  const { rows } = journal(project).facts(calls, id, 200);
  return (
    rows.flatMap((fact) => (fact.kind === "taken" && fact.seqs.includes(seq ?? 0) ? [fact.how] : []))[0] ?? "queued"
  );
}

async function resumption(project: Project, call: Call): Promise<Order> {
  const { id, title, attempt, alias, readonly, limit, cwd, key, role, debt } = call;
  const worker = await findWorker(project, call.worker);
  const hasSession = call.session !== null && worker.provider === call.provider;
  const obstacle =
    overLimit(call)?.message ??
    (hasSession || readSaid(project, id) ? undefined : "Its conversation is no longer kept.");
  if (obstacle) {
    throw new Refusal("not-resumable", `${id} cannot go on. ${obstacle}`, { hint: `keiyaku call ${call.worker}` });
  }
  const contract = call.contract ? openContract(project, call.contract) : undefined;
  // A call whose record does not say is held to the stricter rule.
  const proofOrReview = call.proofOrReview ?? true;
  const request = { worker, contract, attempt, alias: alias ?? undefined, readonly, limit, proofOrReview };
  return orderFor({ ...project, cwd }, id, title, { ...request, purpose: { key, role, debt } }, call);
}
