import { reportCall } from "../../core/call.ts";
import { usage } from "../../core/refusal.ts";
import { locate } from "../../store/project.ts";
import { killCall } from "../../workers/calls.ts";
import { findCallId, listedAsRunning } from "../../workers/find.ts";
import { flag, list, operation } from "../operation.ts";

export default operation({
  summary: "End workers and every process they started; their edits stay",
  effect: "destructive",
  callers: "principal",
  input: {
    calls: list("Ids or @aliases; in a contract's worktree, by default that contract's running calls"),
    all: flag("Every running call of the project"),
  },
  cli: { positional: ["calls"] },
  async run({ calls = [], all }, context) {
    const project = locate(context);
    const named = calls.map((call) => findCallId(project, call));
    if (named.length > 0 && all) throw usage("Name calls or give --all, not both.");
    if (named.length === 0 && !all && !project.here) throw usage("Name a call, or give --all.");
    const ids = named.length > 0 ? [...new Set(named)] : listedAsRunning(project, all ? undefined : project.here);
    const ended = await Promise.all(ids.map((id) => killCall(project, id)));
    return { rows: ended.map(reportCall), total: ended.length };
  },
});
