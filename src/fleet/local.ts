import type { Call } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { killCall, startCall, waitForCall } from "../workers/calls.ts";
import { findWorker, type WorkerDefinition } from "../workers/definition.ts";
import type { Executor, Turn } from "./executor.ts";

/** Runs workers on this machine, in the contracts' own worktrees. */
export function localExecutor(project: Project): Executor {
  const admitted = new Map<string, WorkerDefinition>();
  return {
    async admit(name) {
      const worker = await findWorker(project, name);
      if (worker.readonly) throw new Refusal("readonly-worker", `${name} is read-only, so it cannot work on debts.`);
      admitted.set(name, worker);
    },
    async attempt(order, signal) {
      const place = { ...project, signal };
      const { id } = await startCall(place, {
        ...order,
        worker: admitted.get(order.worker) as WorkerDefinition,
        proofOrReview: true,
      });
      try {
        return turnOf(await waitForCall(place, id));
      } catch (error) {
        await killCall(place, id);
        throw error;
      }
    },
  };
}

function turnOf({ id, state, answer, fault }: Call): Turn {
  if (state === "killed") return { how: "killed", reason: `Someone killed ${id}.` };
  if (!fault) return { how: "answered", answer };
  return { how: fault.kind === "crash" ? "failed" : "unavailable", reason: fault.message };
}
