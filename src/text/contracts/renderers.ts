import { count, few, oneLine } from "../../core/plain.ts";
import type { contractOperations } from "../../operations/contracts/table.ts";
import { columns, lines, more } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { callHistory, callRow, callStatus } from "../workers/call.ts";
import { contractRow, renderBoard } from "./board.ts";
import { renderDiff } from "./diff.ts";
import { factRow } from "./history.ts";
import { renderReceipt, requirementLine } from "./receipt.ts";

const ADMISSIONS = { new: "recorded", reused: "already on record", none: "no verdict" };

export const renderers: Renderers<typeof contractOperations> = {
  status(result) {
    if ("contracts" in result) return renderBoard(result);
    if ("provider" in result) return callStatus(result);
    const workers = result.workers.map((call) => `\n  ${callRow(call)}`).join("");
    return renderReceipt(result).replace(/\n→ .*$|$/, (step) => workers + step);
  },
  bind(receipt) {
    const [body, step] = renderReceipt(receipt, `bound to ${receipt.target}`).split("\n→ ");
    const overlaps = receipt.overlaps.length > 0 && `  its Region overlaps ${few(receipt.overlaps, 5)}`;
    return lines(body, overlaps, step && `→ ${receipt.lag ? "" : "Work in the worktree, then: "}${step}`);
  },
  verify(result) {
    if (!("rows" in result)) {
      const idle = result.executed.length === 0 && result.state !== "landed";
      return lines(
        idle && "There is no check to run.",
        result.executed.map(
          ({ label, verdict, ms, admission }) =>
            `ran ${label} · ${verdict} in ${(ms / 1000).toFixed(1)}s · ${ADMISSIONS[admission ?? "none"]}`,
        ),
        renderReceipt(result),
      );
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
  attest: (receipt) => renderReceipt(receipt),
  amend: (receipt) =>
    lines(
      receipt.changed.length > 0 ? `Amended: ${receipt.changed.join(", ")}.` : "The amendment changes nothing.",
      renderReceipt(receipt),
    ),
  show: ({ id, state, target, gates, after, debt, checks, document }) =>
    lines(
      `${id} · ${state} · target ${target} · gates ${gates.join(", ") || "none"}`,
      debt && `  settles ${debt}`,
      after.length > 0 && `  after ${few(after)}`,
      checks
        .map(({ name, from, script }) => (name ?? from) && `  also checked by ${name ?? from}: ${oneLine(script, 200)}`)
        .filter(Boolean),
      "",
      document.trimEnd(),
    ),
  diff: renderDiff,
  ls: (page) => (page.total === 0 ? "No contract is in flight." : lines(page.rows.map(contractRow), more(page))),
  reconcile: ({ rows, cleared }) =>
    lines(
      rows.map((row) =>
        lines(renderReceipt(row, row.did.join(", ") || undefined), row.problem && `  ✗ not repaired: ${row.problem}`),
      ),
      cleared > 0 && `Removed ${count(cleared, "leftover file")}.`,
    ) || "Nothing to repair.",
  log: ({ label, satisfied, text, cut }) =>
    lines(
      `${label} ${satisfied === null ? "has not run" : satisfied ? "passed" : "failed"}.`,
      satisfied !== null && text === null && "Its output is no longer kept.",
      cut && "… the start is left out; raise --limit",
      text?.trimEnd() || undefined,
    ),
  abandon: (receipt) => renderReceipt(receipt),
  history: (history) =>
    "provider" in history
      ? callHistory(history)
      : lines(
          `${history.id} · ${history.state} · ${oneLine(history.title, 120)}`,
          more(history),
          columns(history.rows.map((fact) => factRow(fact, history.requirements))),
          history.requirements.map(requirementLine),
        ),
};
