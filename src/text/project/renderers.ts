import type { projectOperations } from "../../operations/project/table.ts";
import { columns, lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderInit } from "./init.ts";

export const renderers: Renderers<typeof projectOperations> = {
  init: renderInit,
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
