import { count } from "../../core/plain.ts";
import type { GoalPlan } from "../../fleet/planner-goal.ts";
import { termLines } from "../debts/rows.ts";
import { lines } from "../layout.ts";

export function renderPlan({ rows, total, accepted }: GoalPlan): string {
  return lines(
    `${accepted ? "Added" : "Proposed"} ${count(total, "debt")}:`,
    rows.map((row) =>
      lines(
        `○ ${row.id} · ${row.title}`,
        row.needs.length > 0 && `  needs     ${row.needs.join(", ")}`,
        termLines(row),
      ),
    ),
    accepted ? "→ keiyaku run" : `→ keiyaku debt accept ${rows.map(({ id }) => id).join(" ")}`,
  );
}
