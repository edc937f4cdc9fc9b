import { localExecutor } from "../../src/fleet/local.ts";
import { meteredExecutor } from "../../src/fleet/metered.ts";
import { locate } from "../../src/store/project.ts";

/** What one run would use in the world `w`. The test must point `spawn` at the built supervisor. */
export function executorIn(w, allowance = {}) {
  const stop = new AbortController();
  const events = [];
  const project = locate({ cwd: w.root, env: w.env, signal: stop.signal, progress: (event) => events.push(event) });
  const executor = meteredExecutor(project, localExecutor(project), allowance);
  const give = (worker, key = "one", more = {}) =>
    executor.attempt(
      { key, role: "plan", worker, prompt: "Begin.", debt: "debt/x", contract: null, attempt: 1, ...more },
      stop.signal,
    );
  return { ...executor, project, give, stop, pauses: () => events.filter(({ event }) => event === "paused") };
}
