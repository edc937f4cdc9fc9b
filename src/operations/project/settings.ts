import { describeSettings } from "../../core/settings.ts";
import { locate } from "../../store/project.ts";
import { mergedSettings } from "../../store/settings.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Show the merged settings and where each came from",
  details: `Edit .keiyaku/settings.json in the project, or settings.json in KEIYAKU_HOME (default ~/.keiyaku).
A project record wholly shadows the user's record of the same name.

${describeSettings()}`,
  effect: "read",
  callers: "principal",
  input: {},
  run: (_, context) => mergedSettings(locate(context)),
});
