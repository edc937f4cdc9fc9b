import { listModes } from "../../loop/modes.ts";
import { modeFolder } from "../../loop/policy.ts";
import { operation } from "../operation.ts";
import { rankingInput } from "./inputs.ts";

export default operation({
  summary: "List the modes",
  effect: "read",
  callers: "anyone",
  input: { modeDir: rankingInput.modeDir },
  run: ({ modeDir }, { cwd }) => ({ modes: listModes(modeFolder(cwd, modeDir)) }),
});
