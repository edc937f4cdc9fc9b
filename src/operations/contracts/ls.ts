import { listContracts } from "../../contracts/board.ts";
import { locate } from "../../store/project.ts";
import { flag, limit, operation } from "../operation.ts";

export default operation({
  summary: "List contracts in flight, the most recently changed first",
  effect: "read",
  callers: "anyone",
  input: { all: flag("Landed and abandoned ones too"), limit: limit() },
  run: (input, context) => listContracts(locate(context), input.limit, input.all),
});
