import type { hostOperations } from "../../operations/hosts/table.ts";
import type { Outcome } from "../../setup/hosts/installer.ts";
import { indent, lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";

const MARKS = { installed: "✓", removed: "✓", skipped: "·", failed: "✗" };

function outcomes({ hosts }: { hosts: Outcome[] }): string {
  return lines(
    hosts.flatMap(({ title, scope, state, notes }) => [
      `${MARKS[state]} ${title}: ${state}${state === "skipped" ? "" : ` (${scope})`}`,
      ...notes.map((note) => indent(note)),
    ]),
    hosts.some(({ state }) => state === "installed") && "Start a new conversation to use it.",
  );
}

export const renderers: Renderers<typeof hostOperations> = {
  install: outcomes,
  uninstall: outcomes,
  skill: ({ text }) => text,
};
