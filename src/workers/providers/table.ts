import type { Provider } from "../provider.ts";

/** Providers by kind. A supervisor loads only its own. */
export const providers: Record<string, () => Promise<{ default: Provider }>> = {
  command: () => import("./command.ts"),
};
