// One run of an attempt on a joined machine: an ordinary call, with this machine's login and sandbox.
import { resolve } from "node:path";
import type { Context } from "@temporalio/activity";
import { type Call, calls, NO_USAGE } from "../../core/call.ts";
import { Refusal } from "../../core/refusal.ts";
import { snapshotCommit } from "../../git/trees.ts";
import { journal } from "../../store/journal.ts";
import { killCall, startCall, waitForCall } from "../../workers/calls.ts";
import { attend } from "../../workers/control.ts";
import {
  type AttemptInput,
  type AttemptProgress,
  type AttemptResult,
  MOST_BYTES,
  type Told,
} from "../attempt-payloads.ts";
import type { Machine } from "../cluster.ts";
import { activitySdk } from "../sdk.ts";
import { dropRefs, fetchCommit, pushCommit } from "../transport.ts";
import { EventWindow } from "./attempt-progress.ts";
import { followSignals } from "./attempt-signals.ts";
import { filesNow, withSite } from "./attempt-site.ts";
import { BEAT_MS } from "./check.ts";

type Ended = Pick<AttemptResult, "answer" | "fault" | "whole" | "commit">;

const STOPPED: Ended = { answer: "", fault: null, whole: false, commit: null };

export function attemptActivities(machine: Machine): { attempt(input: AttemptInput): Promise<AttemptResult> } {
  return { attempt: async (input) => runAttempt(machine, (await activitySdk()).Context.current(), input) };
}

async function runAttempt(machine: Machine, activity: Context, input: AttemptInput): Promise<AttemptResult> {
  const { client, remote } = machine.cluster;
  const { attempt: run, workflowExecution } = activity.info;
  // Either this machine is leaving, or Temporal has given the attempt to another.
  const lost = AbortSignal.any([activity.cancellationSignal, machine.repo.signal]);
  const stop = new AbortController();
  const repo = { ...machine.repo, cwd: machine.repo.root, signal: AbortSignal.any([lost, stop.signal]), progress() {} };
  const book = journal(repo);
  const events = new EventWindow();
  const waiting: Told[] = [];
  const heard: string[] = [];
  let id: string | undefined;

  const progress = (): AttemptProgress => {
    const call = id ? book.get(calls, id) : undefined;
    const usage = call?.counted?.call ?? NO_USAGE;
    return { run, machine: machine.name, usage, ...events.read(call?.transcript) };
  };
  const pass = (): void => {
    const socket = book.transaction(() => {
      const call = id ? book.get(calls, id) : undefined;
      if (call?.state !== "running") return undefined;
      for (const told of waiting.splice(0)) {
        book.append(calls, call.id, { kind: "told", text: told.text, interrupt: false });
        heard.push(told.id);
      }
      return call.socket;
    });
    if (socket) void attend(socket, 100, lost);
  };
  const work = async (): Promise<Ended> => {
    const { worker, prompt, attempt, readonly, capped } = input;
    await fetchCommit(repo, remote, `${input.refs}sent`);
    return withSite(repo, input, async (guest) => {
      const command = worker.command?.map((word, at) =>
        at === 0 && word.includes("/") ? resolve(repo.root, word) : word,
      );
      const request = {
        worker: { ...worker, command },
        prompt,
        attempt,
        readonly,
        guest,
        limit: capped ? {} : undefined,
      };
      const started = await startCall(repo, request);
      id = started.id;
      if (waiting.length > 0) pass();
      const call = await waitForCall(repo, id).catch(() => killCall(repo, started.id, { interrupt: true }));
      lost.throwIfAborted();
      return {
        ...endingOf(call, stop.signal.aborted, machine.name),
        commit: readonly ? null : await send(guest.worktree),
      };
    });
  };
  const send = async (folder: string): Promise<string | null> => {
    const place = { ...repo, signal: lost };
    const files = await filesNow(place, folder);
    if (files === input.work.commit) return null;
    const commit = await snapshotCommit(repo, {
      tree: `${files}^{tree}`,
      parents: [input.work.commit],
      message: "Work",
    });
    // Each run has a ref of its own, so one that was given up for dead cannot replace the work of the next.
    const ref = input.refs + run;
    await pushCommit(place, remote, commit, ref);
    // The coordinator clears up when the workflow ends, so a ref that came later is ours to remove.
    const described = client.withDeadline(Date.now() + BEAT_MS, () =>
      client.workflow.getHandle(workflowExecution?.workflowId ?? "").describe(),
    );
    if ((await described.catch(() => undefined))?.closeTime) await dropRefs(place, remote, [ref]);
    return commit;
  };

  const over = new AbortController();
  const beat = (): void => activity.heartbeat(progress());
  const beating = setInterval(beat, BEAT_MS);
  void followSignals(client, workflowExecution, over.signal, {
    stop: () => stop.abort(),
    tell: (told) => waiting.push(told) && pass(),
  });
  try {
    const ended = await work().catch((error): Ended => {
      lost.throwIfAborted();
      if (stop.signal.aborted && !id) return STOPPED;
      // Anything else may go better on another try, or another machine.
      if (!(error instanceof Refusal) || error.kind === "fault") throw error;
      const message = [`On ${machine.name}: ${error.message}`, error.hint].filter(Boolean).join("\n");
      return { ...STOPPED, fault: { kind: id ? "crash" : "unstartable", message } };
    });
    return { ...progress(), ...ended, heard };
  } finally {
    clearInterval(beating);
    over.abort();
  }
}

function endingOf({ state, answer, fault }: Call, asked: boolean, machine: string): Omit<Ended, "commit"> {
  const bytes = Buffer.from(answer);
  // The end holds the verdict or the plea.
  const kept = bytes.length > MOST_BYTES.answer ? `…${bytes.subarray(-MOST_BYTES.answer)}` : answer;
  const killed = state === "killed" && !asked ? { kind: "crash", message: `It was killed on ${machine}.` } : null;
  return { answer: kept, fault: (fault ?? killed) as Ended["fault"], whole: state === "done" };
}
