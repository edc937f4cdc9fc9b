import { findContract } from "../../contracts/find.ts";
import { standingOf } from "../../contracts/standing.ts";
import { contracts } from "../../core/contract.ts";
import { journal } from "../../store/journal.ts";
import { locate, repository } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";
import { contract } from "./inputs.ts";

export default operation({
  summary: "List a contract's facts, oldest first, and its evidence now",
  effect: "read",
  callers: "anyone",
  input: { id: contract, limit: limit() },
  cli: { positional: ["id"] },
  async run(input, context) {
    const repo = repository(locate(context));
    const found = findContract(repo, input.id);
    const { id, title, state, requirements } = await standingOf(repo, found);
    return { id, title, state, requirements, ...journal(repo).facts(contracts, id, input.limit) };
  },
});
