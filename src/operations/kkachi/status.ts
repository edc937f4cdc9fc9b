import { resolve } from "node:path";
import { BECAUSE, decide } from "../../loop/decide.ts";
import { loopRoot, readState } from "../../loop/state.ts";
import { findTask, readTasks, tally } from "../../loop/tasks.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Show the loop and its top task",
  effect: "read",
  callers: "anyone",
  input: {},
  async run(_input, { cwd }) {
    const root = loopRoot(cwd);
    const state = readState(root);
    if (!state) return { active: false, state: null };
    const tasks = readTasks(resolve(root, state.tasksFile));
    // Unseeded exploration cannot be foretold, so the first in rank is shown.
    const policy = state.seed === null ? { ...state.policy, epsilon: 0 } : state.policy;
    const decision = await decide({ ...state, policy }, tasks, undefined, () => false);
    const top = decision.go ? { id: decision.task, title: findTask(tasks, decision.task).title } : null;
    return {
      active: decision.go,
      state,
      counts: tally(tasks),
      top,
      stopped: decision.go ? null : BECAUSE[decision.because],
    };
  },
});
