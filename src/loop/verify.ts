import { join } from "node:path";
import type { Context } from "../core/context.ts";
import { randomHex } from "../core/ids.ts";
import { oneLine } from "../core/plain.ts";
import { readTail, remove } from "../system/files.ts";
import { describeExit, runLogged, succeeded } from "../system/process.ts";
import type { State } from "./state.ts";

export interface Verified {
  command: string;
  passed: boolean;
  exit: string;
  /** The end of what it printed. */
  output: string;
}

export async function runVerify(root: string, state: State, command: string, context: Context): Promise<Verified> {
  const log = join(root, ".kkachi", `verify-${randomHex(8)}.log`);
  const { env, signal } = context;
  context.progress({ event: "verify", message: `Verifying: ${oneLine(command, 200)}` });
  try {
    const exit = await runLogged([process.platform === "win32" ? "sh" : "/bin/sh", "-c", command], {
      cwd: root,
      env,
      signal,
      log,
      timeoutMs: state.verify.timeoutMs,
    });
    return { command, passed: succeeded(exit), exit: describeExit(exit), output: readTail(log, 4000).text };
  } finally {
    remove(log);
  }
}

/** A promise speaks for the whole goal, so every frozen command must pass. */
export async function allPass(root: string, state: State, context: Context): Promise<boolean> {
  for (const command of new Set([state.verify.all, ...state.verify.tasks.map((task) => task.command)])) {
    if (command && !(await runVerify(root, state, command, context)).passed) return false;
  }
  return true;
}
