import * as v from "valibot";
import { field, notForWorkers, operation, option } from "../operations/operation.ts";
import { markOf } from "../workers/mark.ts";

const range = "must be a whole number from 0 to 65535";

export const boardInput = {
  port: option(
    v.pipe(v.number(), v.integer(range), v.minValue(0, range), v.maxValue(65_535, range)),
    "The board's port on 127.0.0.1; 0 picks a free one",
  ),
  open: v.optional(field(v.boolean(), "Open the board in a browser, unless --no-open is given"), true),
};

export default operation({
  summary: "Watch and review in a browser",
  details: "It serves until Ctrl-C, to this machine only. Whoever has the link can act as you.",
  // Any other effect would strip the mark of a worker before `run` sees it.
  effect: "read",
  callers: "principal",
  input: boardInput,
  cli: { silent: true },
  async run(input, context) {
    if (markOf(context)) throw notForWorkers("A worker or a check cannot open the board.");
    await (await (await import("./server.ts")).openBoard(context, input)).closed;
  },
});
