import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../core/refusal.ts";
import { ifPresent } from "../system/files.ts";
import { loopRoot, readState, verifyOf } from "./state.ts";

/** While a loop verifies a task, only `mark` may call it done. */
export function refuseUnverified(cwd: string, tasksFile: string, ids: string[]): void {
  const root = loopRoot(cwd);
  const state = readState(root);
  const real = (path: string): string => ifPresent(() => realpathSync(path)) ?? path;
  if (!state || state.ended || real(resolve(root, state.tasksFile)) !== real(resolve(cwd, tasksFile))) return;
  const id = ids.find((each) => verifyOf(state, each));
  if (id === undefined) return;
  throw new Refusal("needs-verify", `The active loop must verify ${id}.`, {
    hint: "Use kkachi mark, or kkachi cancel.",
  });
}
