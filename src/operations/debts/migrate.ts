import { migrateBoard } from "../../debts/migrate.ts";
import { locate } from "../../store/project.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Turn the task board in .keiyaku/tasks into debts",
  details: "Stop whatever writes to the board first. Its files are kept, unchanged, in .keiyaku/tasks.pre-debt.",
  effect: "write",
  callers: "principal",
  input: {},
  run: (_, context) => migrateBoard(locate(context)),
});
