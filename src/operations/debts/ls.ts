import { usage } from "../../core/refusal.ts";
import { readLedger } from "../../debts/ledger.ts";
import { pageOf } from "../../debts/rows.ts";
import { locate } from "../../store/project.ts";
import { flag, limit, operation } from "../operation.ts";

export default operation({
  summary: "List open debts, the most urgent first",
  effect: "read",
  callers: "anyone",
  input: { all: flag("Closed ones too"), closed: flag("Only those that are done or dropped"), limit: limit() },
  async run({ all, closed, limit }, context) {
    if (all && closed) throw usage("Give --all or --closed, not both.");
    const ledger = await readLedger(locate(context));
    const debts = [...ledger.debts.values()].filter(({ state }) => all || closed === (state !== "open"));
    return { ...pageOf(ledger, debts, limit), broken: ledger.broken };
  },
});
