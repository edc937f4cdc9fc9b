import { oneLine } from "../../core/plain.ts";
import type { kkachiOperations } from "../../operations/kkachi/table.ts";
import { columns, lines, some } from "../layout.ts";
import type { Renderers } from "../renderer.ts";

const SHOWN = 50;

export const renderers: Renderers<typeof kkachiOperations> = {
  rank({ selected, explored, ranked, waiting }) {
    const rows = ranked
      .slice(0, SHOWN)
      .map(({ id, score, title }, at) => [`${at + 1}.`, oneLine(id), `score ${score}`, oneLine(title, 120)]);
    return lines(
      selected === null
        ? `No ${waiting.length > 0 ? "pending task is ready" : "pending tasks"}.`
        : `Selected ${oneLine(selected)}${explored ? " (exploring)" : ""}`,
      columns(rows),
      ranked.length > SHOWN && `… ${ranked.length - SHOWN} more; add --json`,
      some(waiting.map(({ id, needs }) => oneLine(`· ${id} needs ${needs.join(", ")}`, 200))),
    );
  },
};
