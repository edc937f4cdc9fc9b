import type { Host } from "./host.ts";

export const hosts: Record<string, () => Promise<{ default: Host }>> = {
  claude: () => import("./claude.ts"),
  codex: () => import("./codex.ts"),
  gemini: () => import("./gemini.ts"),
  opencode: () => import("./opencode.ts"),
  pi: () => import("./pi.ts"),
};
