import { count, few, oneLine } from "../../core/plain.ts";
import type { contractOperations } from "../../operations/contracts/table.ts";
import { columns, lines, more } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { renderBoard } from "./board.ts";
import { factRow } from "./history.ts";
import { renderReceipt, requirementLine } from "./receipt.ts";

export const renderers: Renderers<typeof contractOperations> = {
  status: (result) => ("contracts" in result ? renderBoard(result) : renderReceipt(result)),
  bind(receipt) {
    const [body, step] = renderReceipt(receipt, `bound to ${receipt.target}`).split("\n→ ");
    const overlaps = receipt.overlaps.length > 0 && `  its Region overlaps ${few(receipt.overlaps, 5)}`;
    return lines(body, overlaps, step && `→ ${receipt.lag ? "" : "Work in the worktree, then: "}${step}`);
  },
  verify(result) {
    if (!("rows" in result)) {
      const idle = result.executed.length === 0 && result.state !== "landed";
      return lines(idle && "There is no check to run.", renderReceipt(result));
    }
    if (result.total === 0) return "No delivery is waiting.";
    const landed = result.rows.filter(({ state }) => state === "landed").length;
    return lines(
      result.rows.map((row) => renderReceipt(row)),
      `${landed} of ${result.total} landed, with ${count(result.runs, "check run")}.`,
    );
  },
  deliver: (receipt) =>
    renderReceipt(receipt, receipt.dryRun && !receipt.landedAs ? "preview, nothing delivered" : undefined),
  review: (receipt) => renderReceipt(receipt),
  abandon: (receipt) => renderReceipt(receipt),
  history: (history) =>
    lines(
      `${history.id} · ${history.state} · ${oneLine(history.title, 120)}`,
      more(history),
      columns(history.rows.map((fact) => factRow(fact, history.requirements))),
      history.requirements.map(requirementLine),
    ),
};
