import * as v from "valibot";
import { reportCall } from "../../core/call.ts";
import { parseDuration } from "../../core/duration.ts";
import { usage } from "../../core/refusal.ts";
import { duration } from "../../core/schema.ts";
import { locate } from "../../store/project.ts";
import { briefFor } from "../../workers/brief.ts";
import { startCall } from "../../workers/calls.ts";
import { adviceFor } from "../../workers/confinement.ts";
import { findWorker } from "../../workers/definition.ts";
import { contractToEnter } from "../../workers/find.ts";
import { waitForCalls } from "../../workers/waiting.ts";
import { field, flag, operation, option } from "../operation.ts";

const alias = v.pipe(
  v.string(),
  v.regex(/^@?\w[\w.-]{0,63}$/, "must be @ and up to 64 letters, digits, dots, dashes or underscores"),
);

export default operation({
  summary: "Give a worker a task and print its answer",
  details: `The worker enters the contract that --contract names, else the current folder's, else the one kei/… id in
the prompt. With none, it is called read-only in the current folder. It outlives this command.

A worker is a file .keiyaku/akumas/NAME.md, or akumas/NAME.md in KEIYAKU_HOME:

  ---
  provider: command
  command: [./scripts/worker.sh, --fast]
  ---
  An optional system prompt.

Further keys: model, effort, description, readonly, timeout, stall, price.`,
  effect: "write",
  callers: "principal",
  input: {
    name: field(v.string(), "The worker"),
    prompt: option(v.string(), "The task; in a contract it follows the terms and may be left out"),
    contract: option(v.string(), "The contract to work in"),
    detach: flag("Return at once with the call's id"),
    wait: option(duration, "Stop waiting after this long, such as 5m; the worker goes on"),
    alias: option(alias, "A name for the call, such as @a"),
  },
  cli: { positional: ["name", "prompt"], stdin: ["prompt"] },
  async run({ name, prompt = "", detach, wait, ...input }, context) {
    if (detach && wait) throw usage("Give --detach or --wait, not both.");
    const project = locate(context);
    const worker = await findWorker(project, name);
    const contract = contractToEnter(project, input.contract, prompt);
    if (!contract && !prompt.trim()) throw usage("Give a prompt, or a contract to work in.");
    const started = await startCall(project, {
      worker,
      contract,
      prompt: contract ? briefFor(contract, prompt) : prompt,
      alias: input.alias?.replace(/^@?/, "@"),
    });
    const { id, cwd, readonly } = reportCall(started);
    const place = contract ? `in ${contract.id}` : `in ${cwd}, with no contract`;
    project.progress({ event: "called", id, message: `${id} started ${place}${readonly ? ", read-only" : ""}.` });
    if (detach) return reportCall(started);
    const [call = started] = await waitForCalls(project, [id], { timeoutMs: parseDuration(wait ?? "") });
    const advice = adviceFor(project, call);
    if (advice) project.progress({ event: "blocked", id, message: advice });
    return reportCall(call);
  },
  exitCode: ({ state }) => (state === "done" || state === "running" ? 0 : 1),
});
