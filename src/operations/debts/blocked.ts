import { blockersOf, openDebts, readLedger } from "../../debts/ledger.ts";
import { pageOf } from "../../debts/rows.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";

export default operation({
  summary: "List open debts that wait on another",
  effect: "read",
  callers: "anyone",
  input: { limit: limit() },
  async run({ limit }, context) {
    const ledger = await readLedger(locate(context));
    const blocked = openDebts(ledger).filter((debt) => blockersOf(ledger, debt).length > 0);
    return { ...pageOf(ledger, blocked, limit), broken: ledger.broken };
  },
});
