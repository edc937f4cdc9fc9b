import * as v from "valibot";
import { type Board, readBoard, type Staffed } from "../../contracts/board.ts";
import { findContract } from "../../contracts/find.ts";
import { standingOf } from "../../contracts/standing.ts";
import { type CallReport, reportCall } from "../../core/call.ts";
import { positive } from "../../core/schema.ts";
import { locate, repository } from "../../store/project.ts";
import { callNamed } from "../../workers/find.ts";
import { callsOf, noticeDeaths } from "../../workers/overview.ts";
import { operation, option } from "../operation.ts";

const ROWS = 20;

export default operation({
  summary: "Show the board, or where one contract or call stands",
  effect: "read",
  callers: "anyone",
  input: {
    id: option(v.string(), "A contract, a call or an @alias; in a contract's worktree, that contract by default"),
    limit: option(positive, "How many contracts and debts to show; by default what fits in 2 kB"),
  },
  cli: { positional: ["id"] },
  async run({ id, limit }, context): Promise<Staffed | CallReport | (Board & { brief: boolean })> {
    const project = locate(context);
    const call = callNamed(project, id);
    if (call) return reportCall(await (await import("../../workers/recovery.ts")).currentCall(project, call));
    if (id ?? project.here) {
      const contract = findContract(project, id);
      await noticeDeaths(project, contract.id);
      return { ...(await standingOf(repository(project), contract)), workers: callsOf(project, contract.id) };
    }
    return { ...(await readBoard(project, limit ?? ROWS)), brief: limit === undefined };
  },
});
