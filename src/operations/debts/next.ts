import * as v from "valibot";
import { MODE_HELP } from "../../core/modes.ts";
import { countStatuses, readLedger } from "../../debts/ledger.ts";
import { rankLedger } from "../../debts/ranking.ts";
import { locate } from "../../store/project.ts";
import { operation, option } from "../operation.ts";

export default operation({
  summary: "Name the best debt to work on, and why",
  details: "It passes over debts that are blocked, held by a contract or set aside, and exits 1 when none is left.",
  effect: "read",
  callers: "anyone",
  input: { mode: option(v.string(), `${MODE_HELP}, or a file's name in .keiyaku/modes`) },
  async run({ mode }, context) {
    const project = locate(context);
    const ledger = await readLedger(project);
    const [best] = rankLedger(project, ledger, { mode, limit: 1 }).rows;
    return { ...(best ?? { id: null, open: countStatuses(ledger) }), broken: ledger.broken };
  },
  exitCode: ({ id }) => (id === null ? 1 : 0),
});
