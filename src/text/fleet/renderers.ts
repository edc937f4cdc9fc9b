import { shellWord } from "../../core/plain.ts";
import type { fleetOperations } from "../../operations/fleet/table.ts";
import { renderBoard } from "../contracts/board.ts";
import { columns, indent, lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderPlan } from "./plan.ts";
import { renderRecord } from "./record.ts";
import { renderInbox, renderPreview, renderRun } from "./run.ts";

export const renderers: Renderers<typeof fleetOperations> = {
  run: (result) => ("dryRun" in result ? renderPreview(result) : renderRun(result)),
  join: ({ machine }) => `${machine} left the cluster.`,
  inbox: renderInbox,
  report: renderRecord,
  plan: renderPlan,
  demo({ folder, home, run, board, log }) {
    const tour = [
      ["git log -p", "# each landed change"],
      ["git log --oneline --all", "# also the work that was refused"],
      ["keiyaku debt ls --all", "# the ledger"],
      ["keiyaku status", "# the board"],
    ];
    return lines(
      ["", renderRun(run)],
      ["", "$ keiyaku status", renderBoard(board)],
      ["", "$ git log --oneline", ...log],
      ["", "To look around, in a new shell:"],
      indent(lines(`cd ${shellWord(folder)} && export KEIYAKU_HOME=${shellWord(home)}`, columns(tour))),
    );
  },
};
