import { findContract } from "../../contracts/find.ts";
import { checkPositions } from "../../core/evidence.ts";
import { gatesOf } from "../../core/gates.ts";
import { locate } from "../../store/project.ts";
import { operation } from "../operation.ts";
import { contract } from "./inputs.ts";

export default operation({
  summary: "Show a contract's terms",
  effect: "read",
  callers: "anyone",
  input: { contract },
  cli: { positional: ["contract"] },
  run(input, context) {
    const found = findContract(locate(context), input.contract);
    const { id, target, debt, after, delivery } = found;
    const { id: terms, title, document, region, rewrites } = found.terms;
    const state = found.state === "open" && delivery ? "delivered" : found.state;
    const binding = { target, debt, after, gates: gatesOf(found), checks: checkPositions(found) };
    return { id, title, state, ...binding, terms, region, rewrites, document };
  },
});
