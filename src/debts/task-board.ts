import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";

export const LEDGER = ".keiyaku/debts";

/** Where the ledger was kept when debts were called tasks. */
export const BOARD = ".keiyaku/tasks";
export const BACKUP = ".keiyaku/tasks.pre-debt";

/** The ledger while it is being written. It outlives only a migration that was killed. */
export const DRAFT = ".keiyaku/.debts.draft";

/** Refuses while any debts are outside the ledger, where a read would miss them and a write would strand them. */
export function refuseUnmigrated(project: Project): void {
  const has = (folder: string): boolean => existsSync(join(project.root, folder));
  const refusal = (message: string, hint: string): Refusal => new Refusal("unmigrated", message, { hint });
  // A migration moves the board before the ledger appears, so in this order none slips between the looks.
  if (has(BOARD)) {
    const hint = has(LEDGER) ? `Move it or ${LEDGER} out of the way.` : "keiyaku debt migrate";
    throw refusal(`${BOARD} is a task board that has not been migrated to ${LEDGER}.`, hint);
  }
  if (has(LEDGER) || !has(BACKUP)) return;
  const hint = has(DRAFT) ? "keiyaku debt migrate" : `Rename it to ${BOARD}, then run keiyaku debt migrate.`;
  throw refusal(`A migration did not finish: the debts are only in ${BACKUP}.`, hint);
}
