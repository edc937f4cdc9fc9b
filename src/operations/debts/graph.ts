import * as v from "valibot";
import { selectDebt } from "../../debts/files.ts";
import { readLedger } from "../../debts/ledger.ts";
import { neighbourhood } from "../../debts/neighbourhood.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "List the debts that are joined to one by needs, in either direction, the nearest first",
  details: "With no ID it lists the open debts that need an open one or are needed, group by group.",
  effect: "read",
  callers: "anyone",
  input: { id: v.optional(debtSelector), limit: limit() },
  cli: { positional: ["id"] },
  async run({ id, limit }, context) {
    const ledger = await readLedger(locate(context));
    const root = id === undefined ? undefined : selectDebt(ledger.files, id).id;
    return { ...neighbourhood(ledger, root, limit), broken: ledger.broken };
  },
});
