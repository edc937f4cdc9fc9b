import type { Call } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { waitForCall } from "./calls.ts";
import { currentCall } from "./recovery.ts";

/** Waits on a person's behalf for all of the calls, or for `any` one, and returns them as they then stand. */
export async function waitForCalls(
  project: Project,
  ids: string[],
  options: { any?: boolean; timeoutMs?: number | undefined },
): Promise<Call[]> {
  const enough = new AbortController();
  // A signal for each wait, since Node warns about many listeners on one.
  const signal = (): AbortSignal => AbortSignal.any([project.signal, enough.signal]);
  const waits = ids.map((id) => waitForCall({ ...project, signal: signal() }, id, options));
  try {
    await (options.any && waits.length > 0 ? Promise.race(waits) : Promise.all(waits));
  } catch (error) {
    if (!project.signal.aborted) throw error;
    throw new Refusal("cancelled", "Stopped waiting. The work goes on.", {
      about: ids,
      hint: `keiyaku wait ${ids.join(" ")}, or keiyaku kill ${ids.join(" ")}`,
    });
  } finally {
    enough.abort();
  }
  return Promise.all(ids.map((id) => currentCall(project, id)));
}
