import { blockersOf, openDebts, readLedger } from "../../debts/ledger.ts";
import { pageOf } from "../../debts/rows.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";

export default operation({
  summary: "List open debts whose needs are all closed",
  effect: "read",
  callers: "anyone",
  input: { limit: limit() },
  async run({ limit }, context) {
    const ledger = await readLedger(locate(context));
    const ready = openDebts(ledger).filter((debt) => !debt.proposedBy && blockersOf(ledger, debt).length === 0);
    return { ...pageOf(ledger, ready, limit), broken: ledger.broken };
  },
});
