import * as v from "valibot";
import { type Board, readBoard } from "../../contracts/board.ts";
import { findContract } from "../../contracts/find.ts";
import type { Receipt } from "../../contracts/receipt.ts";
import { standingOf } from "../../contracts/standing.ts";
import { positive } from "../../core/schema.ts";
import { locate, repository } from "../../store/project.ts";
import { operation, option } from "../operation.ts";

const ROWS = 20;

export default operation({
  summary: "Show the board, or where one contract stands",
  effect: "read",
  callers: "anyone",
  input: {
    id: option(v.string(), "A contract; in a contract's worktree, that one by default"),
    limit: option(positive, "How many contracts and debts to show; by default what fits in 2 kB"),
  },
  cli: { positional: ["id"] },
  async run({ id, limit }, context): Promise<Receipt | (Board & { brief: boolean })> {
    const project = locate(context);
    if (id ?? project.here) return standingOf(repository(project), findContract(project, id));
    return { ...(await readBoard(project, limit ?? ROWS)), brief: limit === undefined };
  },
});
