import * as v from "valibot";
import { closeDebt } from "../../debts/close.ts";
import { locate } from "../../store/project.ts";
import { operation, option } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Close a debt that will not be paid",
  details: "Debts that need it stop waiting.",
  effect: "write",
  callers: "principal",
  input: { id: debtSelector, note: option(v.string(), "Replaces the debt's note") },
  cli: { positional: ["id"] },
  run: ({ id, note }, context) => closeDebt(locate(context), id, "drop", note),
});
