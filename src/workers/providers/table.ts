import type { Provider } from "../provider.ts";

/** Providers by kind. A supervisor loads only its own. */
export const providers: Record<string, () => Promise<{ default: Provider }>> = {
  codex: () => import("./codex.ts"),
  claude: () => import("./claude.ts"),
  command: () => import("./command.ts"),
  pi: () => import("./pi.ts"),
};
