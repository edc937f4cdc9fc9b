import { resolve } from "node:path";
import type { Context } from "../core/context.ts";
import { Refusal } from "../core/refusal.ts";
import { BECAUSE, type Decision, decide, type Turn } from "./decide.ts";
import { ownerOf } from "./owner.ts";
import { loopRoot, readState, requireState, withState, writeState } from "./state.ts";
import { readTasks } from "./tasks.ts";

/** Makes the loop's decision and stores it. Undefined when there is no loop. */
export async function advance(context: Context, turn?: Turn): Promise<Decision | undefined> {
  const root = loopRoot(context.cwd);
  const first = readState(root);
  if (!first) return undefined;
  let passed = false;
  if (turn) {
    // Another conversation's turn, or a loop that is over, must not be troubled even by a broken task file.
    const early = await decide(first, [], turn, async () => {
      passed = await (await import("./verify.ts")).allPass(root, first, context);
      return passed;
    });
    if (early.state === first) return early;
  }
  return withState(root, context.signal, async () => {
    const state = readState(root);
    if (!state) return undefined;
    const tasks = readTasks(resolve(root, state.tasksFile));
    const decision = await decide(state, tasks, turn, () => passed && state.id === first.id);
    if (decision.state !== state) writeState(root, decision.state);
    return decision;
  });
}

/** The host began a new request by itself, so the next turn's is not a sign that the user moved on. */
export function forgetRequest(context: Context): Promise<void> {
  const root = loopRoot(context.cwd);
  return withState(root, context.signal, () => {
    const state = readState(root);
    if (state?.request) writeState(root, { ...state, request: undefined });
  });
}

/** For a shell, where a stop is a refusal, so that `while kkachi next` ends. */
export async function currentStep(
  context: Context,
  reply?: string,
): Promise<{ id: string; iteration: number; prompt: string }> {
  const { owner } = requireState(loopRoot(context.cwd));
  const from = owner && ownerOf(context.env).owner;
  const decision = await advance(context, reply === undefined ? undefined : { from, reply });
  if (!decision) throw new Refusal("no-loop", "The loop was cancelled.");
  if (!decision.go) throw new Refusal(`loop-${decision.because}`, BECAUSE[decision.because]);
  return { id: decision.task, iteration: decision.state.iteration, prompt: decision.prompt };
}
