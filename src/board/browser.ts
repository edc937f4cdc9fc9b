import { spawn } from "node:child_process";
import type { Env } from "../core/context.ts";
import { findProgram } from "../system/programs.ts";

/** Asks the desktop to show `url`. Where nothing can, the printed link serves. */
export function openBrowser(url: string, env: Env): void {
  const names = process.platform === "darwin" ? ["open"] : ["wslview", "xdg-open"];
  const program = names.map((name) => findProgram(env, name)).find(Boolean);
  if (!program) return;
  spawn(program, [url], { env, stdio: "ignore", detached: true, windowsHide: true })
    .on("error", () => {})
    .unref();
}
