import * as v from "valibot";
import { reopenDebt } from "../../debts/reopen.ts";
import { locate } from "../../store/project.ts";
import { operation, option } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Open a debt again, or release one that was set aside",
  details: "Its settlement and its failed attempts no longer count.",
  effect: "write",
  callers: "principal",
  input: { id: debtSelector, note: option(v.string(), "Replaces the debt's note") },
  cli: { positional: ["id"] },
  run: ({ id, note }, context) => reopenDebt(locate(context), id, note),
});
