import type { Provider } from "../provider.ts";

/** Providers by kind. A supervisor loads only its own. */
export const providers: Record<string, () => Promise<{ default: Provider }>> = {
  acp: () => import("./acp.ts"),
  claude: () => import("./claude.ts"),
  codex: () => import("./codex.ts"),
  command: () => import("./command.ts"),
  gemini: () => import("./gemini.ts"),
  opencode: () => import("./opencode.ts"),
  pi: () => import("./pi.ts"),
  paseo: () => import("./paseo.ts"),
};
