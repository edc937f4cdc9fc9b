import { oneLine, shellWord } from "../core/plain.ts";
import { choose, randomFrom } from "./policy.ts";
import { makesPromise } from "./promise.ts";
import { type Owner, type State, sameOwner, verifyOf } from "./state.ts";
import { pendingTasks, type Task, tally } from "./tasks.ts";

/** An agent has stopped, and this is what it said last. */
export interface Turn {
  /** The conversation that stopped, or null from a shell. */
  from: Owner;
  reply: string;
  /** The host puts every earlier round's text ahead of this one's. */
  accumulates?: boolean;
  /** Names the user's latest prompt. A new one means that they moved on. */
  request?: string;
  /** The user broke in or moved on. */
  interrupted?: boolean;
}

type Ending = NonNullable<State["ended"]>;

export const BECAUSE: Record<Ending | "not-owner", string> = {
  finished: "No task is pending.",
  stuck: "Every task that is left is blocked or needs one that is not done.",
  cap: "The loop has reached its cap of iterations.",
  promise: "The completion promise was made.",
  interrupted: "The user interrupted the loop.",
  "not-owner": "The loop belongs to another conversation.",
};

/** `state` is the one to store. */
export type Decision =
  { go: true; task: string; prompt: string; state: State } | { go: false; because: keyof typeof BECAUSE; state: State };

/**
 * Go on with this prompt, or stop. Each turn uses up an iteration, marked or not, so the cap ends any loop. Without
 * a turn the caller only asks what to do, and gets the pinned task for as long as there is one.
 */
export async function decide(
  state: State,
  tasks: Task[],
  turn: Turn | undefined,
  verifyPasses: () => boolean | Promise<boolean>,
): Promise<Decision> {
  if (turn && !sameOwner(turn.from, state.owner)) return { go: false, because: "not-owner", state };
  if (state.ended) return { go: false, because: state.ended, state };
  // A shell that only asks may add tasks and ask again.
  const stop = (because: Ending): Decision => ({
    go: false,
    because,
    state: turn ? { ...state, pinned: null, ended: because } : state,
  });
  const request = turn?.request ?? state.request;
  if (turn?.interrupted || request !== (state.request ?? request)) return stop("interrupted");
  const newest = turn?.reply.slice(turn.accumulates ? state.heard : 0) ?? "";
  const promised = state.promise !== null && (await makesPromise(newest, state.promise));
  if (promised && (await verifyPasses())) return stop("promise");

  const pinned = pendingTasks(tasks).ready.find(({ id }) => id === state.pinned);
  const random = randomFrom(state.seed === null ? null : state.seed + state.iteration);
  const task = pinned ?? choose(tasks, state.policy, state.testsFailing, random).chosen?.item;
  if (!task) return stop(tally(tasks).done === tasks.length ? "finished" : "stuck");
  const iteration = state.iteration + (pinned && !turn ? 0 : 1);
  if (state.maxIterations > 0 && iteration > state.maxIterations) return stop("cap");
  const heard = turn?.accumulates ? turn.reply.length : state.heard;
  const next = { ...state, iteration, pinned: task.id, heard, ...(request && { request }) };
  return { go: true, task: task.id, prompt: promptFor(next, task, promised), state: next };
}

/** Whole by itself, since a host may clear the context. Echoing it never makes the promise. */
function promptFor(state: State, task: Task, promiseFailed: boolean): string {
  const quote = (text: string): string => text.replace(/^/gm, "> ");
  const mark = `kkachi mark ${task.id.startsWith("-") ? "-- " : ""}${shellWord(task.id)}`;
  const check = verifyOf(state, task.id);
  return [
    `Kkachi iteration ${state.iteration}${state.maxIterations > 0 ? ` of at most ${state.maxIterations}` : ""}.`,
    promiseFailed && "Your completion promise did not count, because verification fails.",
    `Goal:\n${quote(state.goal)}`,
    `Do this task and no other. Its full entry is in ${state.tasksFile}.\n${quote(`${task.id}: ${oneLine(task.title, 2000)}`)}`,
    task.failures > 0 && `Failed attempts so far: ${task.failures}. Find out why before you try again.`,
    check ? `Marking success runs this, and records a failure unless it passes:\n${quote(check)}` : "Verify your work.",
    `Then run exactly one of these, and end your turn. Do not edit the task's status yourself.\n\n    ${mark} success\n    ${mark} fail`,
    state.promise &&
      `Only if the whole goal is met, end your reply with \`<promise>${state.promise}</promise>\` on its own line, without the backticks.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
