import { reportCall } from "../../core/call.ts";
import { parseDuration } from "../../core/duration.ts";
import { usage } from "../../core/refusal.ts";
import { duration } from "../../core/schema.ts";
import { locate } from "../../store/project.ts";
import { findCallId, listedAsRunning } from "../../workers/find.ts";
import { waitForCalls } from "../../workers/waiting.ts";
import { flag, list, operation, option } from "../operation.ts";

export default operation({
  summary: "Wait for workers and print their answers",
  details: "Exits 1 if the time runs out, or if a call failed or was killed.",
  effect: "read",
  callers: "principal",
  input: {
    calls: list("Ids or @aliases; by default every running call, or in a contract's worktree that contract's"),
    any: flag("Return when the first one ends"),
    all: flag("Return when all have ended, which is the default"),
    timeout: option(duration, "Stop waiting after this long, such as 5m; the workers go on"),
  },
  cli: { positional: ["calls"] },
  async run({ calls, any, all, timeout }, context) {
    if (any && all) throw usage("Give --any or --all, not both.");
    const project = locate(context);
    const ids = calls?.length ? calls.map((call) => findCallId(project, call)) : listedAsRunning(project, project.here);
    const waited = await waitForCalls(project, [...new Set(ids)], { any, timeoutMs: parseDuration(timeout ?? "") });
    const running = waited.filter(({ state }) => state === "running").length;
    const timedOut = running > 0 && (!any || running === waited.length);
    return { rows: waited.map(reportCall), total: waited.length, timedOut };
  },
  exitCode: ({ rows, timedOut }) =>
    timedOut || rows.some(({ state }) => state === "failed" || state === "killed") ? 1 : 0,
});
