import { acceptDebt } from "../../debts/accept.ts";
import { locate } from "../../store/project.ts";
import { operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Accept a debt that a worker proposed, so that run may take it",
  effect: "write",
  callers: "principal",
  input: { id: debtSelector },
  cli: { positional: ["id"] },
  run: ({ id }, context) => acceptDebt(locate(context), id),
});
