import { existsSync } from "node:fs";
import { join } from "node:path";
import { loopRoot, STATE_FILE, withState } from "../../loop/state.ts";
import { remove } from "../../system/files.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "End the loop and leave the tasks as they are",
  effect: "write",
  callers: "worker",
  input: {},
  async run(_input, { cwd, signal }) {
    const root = loopRoot(cwd);
    const path = join(root, STATE_FILE);
    const cancelled = existsSync(path);
    if (cancelled) await withState(root, signal, () => remove(path));
    return { cancelled };
  },
});
