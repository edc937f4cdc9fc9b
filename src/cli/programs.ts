// The command line offers every operation, and also the commands that open another surface.
import type { Table } from "../operations/operation.ts";
import { keiyaku, kkachi, type Program } from "../text/programs.ts";

/** A surface's command is written like any verb, but runs in this process whoever calls, and its result is its text. */
function withSurfaces(program: Program, verbs: Table): Program {
  const renderers = Object.fromEntries(Object.keys(verbs).map((name) => [name, (text?: string) => text ?? ""]));
  const area = { title: "Interfaces", verbs, text: async () => ({ renderers }), surface: true };
  return { ...program, areas: [...program.areas, area] };
}

/** Here `demo` can open the board, which is a surface too. */
const areas = keiyaku.areas.map((area) =>
  "demo" in area.verbs ? { ...area, verbs: { ...area.verbs, demo: () => import("../board/demo.ts") } } : area,
);

export const programs: Record<"keiyaku" | "kkachi", Program> = {
  keiyaku: withSurfaces(
    { ...keiyaku, areas },
    {
      board: () => import("../board/command.ts"),
      mcp: () => import("../mcp/command.ts"),
      completions: async () => ({ default: (await import("./completions.ts")).completions(programs.keiyaku) }),
    },
  ),
  kkachi: withSurfaces(kkachi, {
    completions: async () => ({ default: (await import("./completions.ts")).completions(programs.kkachi) }),
  }),
};
