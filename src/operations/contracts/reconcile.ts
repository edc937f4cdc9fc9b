import * as v from "valibot";
import { findContract } from "../../contracts/find.ts";
import { reconcile } from "../../contracts/reconcile.ts";
import { locate, repository } from "../../store/project.ts";
import { operation, option } from "../operation.ts";

export default operation({
  summary: "Finish whatever a crash or a failed hook left",
  details: `It retries failed hooks from their beginning, remakes missing worktrees and tries held landings again.
It runs no check, and is safe to repeat.`,
  effect: "write",
  callers: "principal",
  input: { contract: option(v.string(), "One contract; by default all") },
  cli: { positional: ["contract"] },
  run({ contract }, context) {
    const repo = repository(locate(context));
    return reconcile(repo, contract === undefined ? undefined : findContract(repo, contract).id);
  },
  exitCode: ({ rows }) => Number(rows.some(({ lag, held, problem }) => lag || held || problem)),
});
