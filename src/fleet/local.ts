import { runCheck } from "../contracts/check-run.ts";
import { budgets, exhaustion } from "../core/budget.ts";
import { type Call, calls, type Fault, orders } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { type CallRequest, killCall, startCall, waitForCall } from "../workers/calls.ts";
import { findWorker, type WorkerDefinition } from "../workers/definition.ts";
import { currentCall } from "../workers/recovery.ts";
import type { Executor, Order, Turn } from "./executor.ts";

/** How often one order's call is resumed after it was cut off: by the death of its supervisor, and in any way. */
const MOST = { deaths: 3, interruptions: 30 };

const GO_ON = "You were interrupted. What you did so far is still there: look at it, and finish the task below.";

/** Runs workers on this machine, in the contracts' own worktrees. With `remote`, their calls stand in for workers elsewhere. */
export function localExecutor(project: Project, remote?: CallRequest["remote"]): Executor {
  const admitted = new Map<string, WorkerDefinition>();
  return {
    check: runCheck,
    async admit(name, role) {
      const worker = await findWorker(project, name);
      if (worker.readonly && role === "work") {
        throw new Refusal("readonly-worker", `${name} is read-only, so it cannot work on debts.`);
      }
      admitted.set(name, worker);
    },
    async attempt(order, signal) {
      const place = { ...project, cwd: project.root, signal };
      const known = callsFor(place, order).at(-1);
      let call = known && (await currentCall(place, known.id));
      // What kept an earlier call from its provider may have been put right since.
      if (call && !call.interrupted && ["unavailable", "exhausted"].includes(turnOf(call).how)) call = undefined;
      // A plan or review has no next attempt with a key of its own, so one that broke off is tried again.
      if (call && order.role !== "work" && /failed|killed/.test(call.state)) call = undefined;
      for (;;) {
        if (call?.state === "running") call = await attendTo(place, call, order);
        if (call && !(call.interrupted && mayResume(callsFor(place, order)))) return turnOf(call);
        const budget = order.budget ? journal(place).get(budgets, order.budget) : undefined;
        const reason = budget && exhaustion(budget, Date.now());
        if (reason) return { how: "exhausted", reason };
        call = await start(place, order, admitted.get(order.worker) ?? (await findWorker(place, order.worker)), remote);
      }
    },
  };
}

function callsFor(project: Project, { key }: Order): Call[] {
  const book = journal(project);
  return (book.get(orders, key) ?? []).map((id) => book.get(calls, id) as Call);
}

function mayResume(tries: Call[]): boolean {
  const cut = tries.filter(({ interrupted }) => interrupted);
  return cut.length <= MOST.interruptions && cut.filter(({ killAsked }) => !killAsked).length <= MOST.deaths;
}

function start(project: Project, order: Order, worker: WorkerDefinition, remote: CallRequest["remote"]): Promise<Call> {
  const { key, role, debt, budget, attempt } = order;
  const tries = callsFor(project, order);
  const begun = tries.findLast((call) => call.session && call.worker === worker.name);
  return startCall(project, {
    worker,
    // The agent may have been cut off before it stored the prompt.
    prompt: begun ? `${GO_ON}\n\n${order.prompt}` : order.prompt,
    contract: order.contract ?? undefined,
    attempt,
    readonly: role !== "work",
    proofOrReview: true,
    resume: (begun ?? earlierCall(project, order, worker))?.id,
    purpose: { key, role, debt, budget },
    follows: tries.at(-1)?.id,
    remote,
  });
}

function earlierCall(project: Project, order: Order, worker: WorkerDefinition): Call | undefined {
  if (!order.resume || !order.contract) return undefined;
  return journal(project)
    .list(calls, { owner: order.contract.id, phases: ["done", "failed", "killed"] })
    .find((call) => call.worker === worker.name && call.role === order.role && call.key !== order.key);
}

async function attendTo(project: Project, call: Call, { budget }: Order): Promise<Call> {
  if (call.budget !== budget) journal(project).append(calls, call.id, { kind: "adopted", budget });
  try {
    return await waitForCall(project, call.id);
  } catch (error) {
    await killCall(project, call.id, { interrupt: true });
    throw error;
  }
}

const ENDINGS: Record<Fault["kind"], "failed" | "unavailable" | "passing" | "exhausted"> = {
  crash: "failed",
  stall: "failed",
  timeout: "failed",
  limit: "failed",
  auth: "unavailable",
  unstartable: "unavailable",
  unpriced: "unavailable",
  "rate-limit": "passing",
  server: "passing",
  budget: "exhausted",
};

function turnOf({ id, state, answer, fault, interrupted }: Call): Turn {
  if (interrupted) return { how: "failed", reason: `It was cut off too often. ${fault?.message ?? ""}`.trimEnd() };
  if (state === "killed") return { how: "killed", reason: `Someone killed ${id}.` };
  if (!fault) return { how: "answered", answer };
  const { kind, message: reason, retryAfterMs } = fault;
  const how = ENDINGS[kind];
  return how === "passing" ? { how: "unavailable", reason, passing: { retryAfterMs } } : { how, reason };
}
