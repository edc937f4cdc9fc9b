import * as v from "valibot";
import { reportCall } from "../../core/call.ts";
import { parseDuration } from "../../core/duration.ts";
import { usage } from "../../core/refusal.ts";
import { duration } from "../../core/schema.ts";
import { locate } from "../../store/project.ts";
import { findCallId } from "../../workers/find.ts";
import { currentCall } from "../../workers/recovery.ts";
import { tellCall } from "../../workers/tell.ts";
import { waitForCalls } from "../../workers/waiting.ts";
import { field, flag, operation, option } from "../operation.ts";

export default operation({
  summary: "Send a worker a message, resuming it if it has ended",
  details: `The message joins the running turn where the agent allows that, and otherwise is the next turn. It is kept
until a turn has dealt with it. With no text, a call that failed or was killed is asked to go on.`,
  effect: "write",
  callers: "principal",
  input: {
    id: field(v.string(), "A call's id or @alias"),
    text: option(v.string(), "The message"),
    interrupt: flag("End the running turn first"),
    wait: flag("Wait until the call ends, and print its answer"),
    timeout: option(duration, "Wait, but no longer than this; the worker goes on"),
  },
  cli: { positional: ["id", "text"], stdin: ["text"] },
  async run({ text, interrupt, wait, timeout, ...input }, context) {
    const project = locate(context);
    const { id, state } = await currentCall(project, findCallId(project, input.id));
    const message = text ?? (state === "failed" || state === "killed" ? "Go on from where you stopped." : "");
    if (!message.trim()) throw usage("Give a message.");
    const delivery = await tellCall(project, id, { text: message, interrupt });
    const waited = wait || timeout !== undefined;
    if (waited) await waitForCalls(project, [id], { timeoutMs: parseDuration(timeout ?? "") });
    return { ...reportCall(await currentCall(project, id)), delivery, waited };
  },
  exitCode: ({ state, waited }) => (waited && state !== "done" ? 1 : 0),
});
