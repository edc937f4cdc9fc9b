import { count, few, oneLine } from "../../core/plain.ts";
import type { Migration } from "../../debts/migrate.ts";
import { lines } from "../layout.ts";

export function migrationText({ debts, reopened, ledger, backup }: Migration): string {
  return lines(
    `✓ ${count(debts, "task")} migrated to ${ledger}`,
    reopened.length > 0 &&
      `  open again: ${few(
        reopened.map((id) => oneLine(id)),
        5,
      )}`,
    `  the original files are in ${backup}`,
    "→ keiyaku debt ls",
  );
}
