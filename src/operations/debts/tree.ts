import * as v from "valibot";
import { selectDebt } from "../../debts/files.ts";
import { readLedger } from "../../debts/ledger.ts";
import { debtTree } from "../../debts/tree.ts";
import { locate } from "../../store/project.ts";
import { flag, limit, operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Show debts with their children and needs below them",
  details: "One debt's tree includes closed debts. With no ID it shows every open debt.",
  effect: "read",
  callers: "anyone",
  input: { id: v.optional(debtSelector), all: flag("Closed ones too"), limit: limit() },
  cli: { positional: ["id"] },
  async run({ id, all, limit }, context) {
    const ledger = await readLedger(locate(context));
    const root = id === undefined ? undefined : selectDebt(ledger.files, id).id;
    return { ...debtTree(ledger, root, all || root !== undefined, limit), broken: ledger.broken };
  },
});
