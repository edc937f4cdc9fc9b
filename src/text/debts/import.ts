import { count, oneLine } from "../../core/plain.ts";
import type { Imported } from "../../debts/import/import.ts";
import { lines, some } from "../layout.ts";

export function renderImport({ format, dryRun, added, existing, skipped }: Imported): string {
  const open = added.filter(({ state }) => state === "open").length;
  const needs = added.reduce((sum, debt) => sum + debt.needs.length, 0);
  const summary = [
    `${dryRun ? "Would import" : "Imported"} ${count(added.length, "debt")} from ${format}`,
    added.length > 0 && `${open} open · ${count(needs, "need")}`,
    existing > 0 && `${existing} imported before`,
  ];
  return lines(
    summary.filter(Boolean).join(" · "),
    some(added.map(({ id, state, title }) => `  ${id} · ${state} · ${oneLine(title, 80)}`)),
    skipped.length > 0 && `Skipped (${skipped.length}):`,
    some(skipped.map(({ item, reason }) => `  ${oneLine(item, 80)} · ${oneLine(reason, 200)}`)),
    !dryRun && open > 0 && "→ keiyaku debt next",
  );
}
