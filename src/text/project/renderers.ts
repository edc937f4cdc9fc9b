import type { projectOperations } from "../../operations/project/table.ts";
import { columns, indent, lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderInit } from "./init.ts";

const MARKS = { ok: "✓", note: "!", problem: "✗" };
const MARGIN = " ".repeat(12);

export const renderers: Renderers<typeof projectOperations> = {
  init: renderInit,
  doctor: ({ rows, problems }) =>
    lines(
      rows.flatMap(({ area, level, message, remedy }) => [
        `${MARKS[level]} ${area.padEnd(10)}${indent(message, MARGIN).trimStart()}`,
        remedy && `${MARGIN}→ ${remedy}`,
      ]),
      problems === 0 ? "No problems." : `${problems} ${problems === 1 ? "problem" : "problems"}.`,
    ),
  settings({ settings, sources, files }) {
    const rows = Object.entries(settings).flatMap(([namespace, records]) =>
      Object.entries(records ?? {}).map(([name, value]) => {
        const key = `${namespace}.${name}`;
        return [key, sources[key] ?? "", JSON.stringify(value)];
      }),
    );
    return lines(
      columns(Object.entries(files)),
      "",
      rows.length > 0 ? columns(rows) : "Nothing is set. `keiyaku init` writes a starting point.",
    );
  },
};
