import { join } from "node:path";
import { capture, describeExit, succeeded } from "../system/process.ts";

export interface Stop {
  session_id: string;
  cwd: string;
  last_assistant_message?: string;
  interrupted?: boolean;
}

/** The next prompt, or else perhaps what to tell the user about the end of their loop. */
export interface Answer {
  prompt?: string;
  message?: string;
}

/**
 * What the loop does now that a conversation has stopped. The hook gets a process of its own
 * under `node`, because a host may run on Bun.
 */
export async function askHook(node: string, host: "opencode" | "pi", stop: Stop): Promise<Answer> {
  const { exit, stdout, stderr } = await capture([node, join(__dirname, "hook.cjs"), host], {
    cwd: stop.cwd,
    env: process.env,
    input: JSON.stringify(stop),
  });
  if (!succeeded(exit)) throw new Error(stderr.trim() || `Keiyaku's hook ${describeExit(exit)}.`);
  return JSON.parse(stdout.toString());
}

/** Whether a slash command only looks at things, so that a user who runs it has not moved on. */
export function onlyLooks(command: string): boolean {
  return /^\/?kkachi-(status|modes|help)(\s|$)/.test(command);
}

export function textOf(parts: { type: string; text?: string }[]): string {
  return parts.flatMap(({ type, text }) => (type === "text" ? (text ?? "") : [])).join("\n");
}
