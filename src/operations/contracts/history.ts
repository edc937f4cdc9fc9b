import * as v from "valibot";
import { findContract } from "../../contracts/find.ts";
import { standingOf } from "../../contracts/standing.ts";
import { contracts } from "../../core/contract.ts";
import { usage } from "../../core/refusal.ts";
import { journal } from "../../store/journal.ts";
import { locate, repository } from "../../store/project.ts";
import { callNamed } from "../../workers/find.ts";
import { flag, limit, operation, option } from "../operation.ts";

export default operation({
  summary: "List a contract's facts and evidence, or a call's events, oldest first",
  effect: "read",
  callers: "anyone",
  input: {
    id: option(v.string(), "A contract, a call or an @alias; in a contract's worktree, that contract by default"),
    limit: limit(),
    last: flag("Print only a call's last answer, in full"),
  },
  cli: { positional: ["id"] },
  async run(input, context) {
    const project = locate(context);
    const call = callNamed(project, input.id);
    if (call) return (await import("../../workers/history.ts")).historyOf(project, call, input.limit, input.last);
    if (input.last) throw usage("--last takes a call's id or @alias.", "keiyaku status");
    const repo = repository(project);
    const found = findContract(repo, input.id);
    const { id, title, state, requirements } = await standingOf(repo, found);
    return { id, title, state, requirements, ...journal(repo).facts(contracts, id, input.limit) };
  },
});
