import * as v from "valibot";
import { type Contender, compareRanked } from "../../core/explain.ts";
import { Refusal } from "../../core/refusal.ts";
import { selectDebt } from "../../debts/files.ts";
import { findDebt, readLedger, statusOf } from "../../debts/ledger.ts";
import { type RankedDebt, rankLedger } from "../../debts/ranking.ts";
import { locate } from "../../store/project.ts";
import { operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";
import { debtPolicy, policyInput } from "./policy/inputs.ts";

function contender(debt: RankedDebt): Contender {
  return { ...debt, priority: debt.urgency };
}

export default operation({
  summary: "Show each term of a debt's score, and why the best one wins",
  details: "With no ID it compares the best debt with the runner-up. Any other debt is compared with the best.",
  effect: "read",
  callers: "anyone",
  input: { id: v.optional(debtSelector), ...policyInput },
  cli: { positional: ["id"] },
  async run({ id: selector, testsFailing, ...options }, context, caller) {
    const project = locate(context);
    const { mode, weights } = debtPolicy(project, context.cwd, options, caller);
    const ledger = await readLedger(project);
    const id = selector === undefined ? undefined : selectDebt(ledger.files, selector).id;
    const { rows, total } = rankLedger(project, ledger, { weights, testsFailing, limit: id ? ledger.files.size : 2 });
    const at = id ? rows.findIndex((row) => row.id === id) : 0;
    const [best, debt, other] = [rows[0], rows[at], rows[at || 1]];
    if (!best || !debt) {
      if (!id) throw new Refusal("not-ranked", "No debt is free.", { hint: "keiyaku debt ls" });
      const status = statusOf(ledger, await findDebt(project, id));
      throw new Refusal("not-ranked", `Only ready debts are ranked, and the status of ${id} is ${status}.`, {
        about: [id],
        hint: `keiyaku debt show ${id}`,
      });
    }
    const comparison = other ? compareRanked(contender(best), contender(other)) : null;
    return { ...debt, place: at + 1, total, mode, weights, comparison, broken: ledger.broken };
  },
});
