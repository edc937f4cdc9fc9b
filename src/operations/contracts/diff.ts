import * as v from "valibot";
import { diffContract } from "../../contracts/diff.ts";
import { findContract } from "../../contracts/find.ts";
import { positive } from "../../core/schema.ts";
import { locate, repository } from "../../store/project.ts";
import { field, list, operation } from "../operation.ts";
import { contract } from "./inputs.ts";

const position = v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(0, "must not be negative"));

export default operation({
  summary: "Show what landing a contract would change, judging files first",
  details: "It shows the delivery, or before one all that the worktree holds, merged into the target.",
  effect: "read",
  callers: "anyone",
  input: {
    contract,
    path: list("Only these files or folders, named from the repository's root"),
    offset: v.optional(field(position, "Where in the patch to start"), 0),
    limit: v.optional(field(positive, "How many characters of the patch to give"), 24_000),
  },
  cli: { positional: ["contract"] },
  run({ contract, path = [], ...page }, context) {
    const repo = repository(locate(context));
    return diffContract(repo, findContract(repo, contract), { paths: path, ...page });
  },
});
