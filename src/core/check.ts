import type { Check, Shell } from "./contract.ts";
import { digest } from "./digest.ts";

export const DEFAULT_TIMEOUT_MS = 30 * 60_000;

export function makeCheck(shell: Shell, script: string, timeoutMs: number = DEFAULT_TIMEOUT_MS): Check {
  return { id: digest(shell, script, String(timeoutMs)), shell, script, timeoutMs };
}
