import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { BASE_WEIGHTS, type Weights } from "../core/ranking.ts";
import { Refusal } from "../core/refusal.ts";
import { positive } from "../core/schema.ts";
import { writeAtomic } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { readChecked } from "./read.ts";
import { whole } from "./tasks.ts";

export const STATE_FILE = ".kkachi/state.json";
export const name = v.pipe(v.string(), v.regex(/\S/, "must not be empty"));
const weights = v.entriesFromList(Object.keys(BASE_WEIGHTS) as (keyof Weights)[], v.number());

const stateSchema = v.object({
  version: v.literal(1),
  /** Tells this loop from one set up later. */
  id: v.string(),
  goal: v.string(),
  /** Null for a shell loop. */
  owner: v.nullable(v.object({ host: name, conversation: name })),
  tasksFile: v.string(),
  policy: v.object({ mode: v.nullable(v.string()), epsilon: v.number(), weights: v.object(weights) }),
  testsFailing: v.boolean(),
  seed: v.nullable(v.number()),
  blockAfter: positive,
  /** Zero is no cap. */
  maxIterations: whole,
  promise: v.nullable(v.string()),
  /** As they stood at setup. A list, since an id may be any text, `__proto__` included. */
  verify: v.object({
    all: v.nullable(v.string()),
    tasks: v.array(v.object({ id: v.string(), command: v.string() })),
    timeoutMs: positive,
  }),
  /** Iterations begun. */
  iteration: whole,
  pinned: v.nullable(v.string()),
  /** How much has been read of a host's reply that accumulates over rounds. */
  heard: whole,
  /** The prompt of the user's that the loop runs under, as the host names it. */
  request: v.optional(v.string()),
  ended: v.nullable(v.picklist(["finished", "stuck", "cap", "promise", "interrupted"])),
});

export type State = v.InferOutput<typeof stateSchema>;
export type Owner = State["owner"];

export function sameOwner(a: Owner, b: Owner): boolean {
  return a?.host === b?.host && a?.conversation === b?.conversation;
}

/** The folder whose loop this is: an agent may have gone down into the project, but not out of its repository. */
export function loopRoot(cwd: string): string {
  for (let folder = resolve(cwd); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".kkachi"))) return folder;
    if (existsSync(join(folder, ".git"))) break;
  }
  return cwd;
}

export function readState(root: string): State | undefined {
  const path = join(root, STATE_FILE);
  try {
    return existsSync(path) ? readChecked(path, stateSchema) : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, error.message, { kind: error.kind, hint: "kkachi cancel" });
  }
}

export function requireState(root: string): State {
  const state = readState(root);
  if (state) return state;
  throw new Refusal("no-loop", "No loop is set up here.", { hint: 'kkachi setup "GOAL"' });
}

export function writeState(root: string, state: State): void {
  writeAtomic(join(root, STATE_FILE), `${JSON.stringify(state, null, 2)}\n`);
}

/** Taken before the task file's lock, and never held while `verify` runs. */
export function withState<Result>(
  root: string,
  signal: AbortSignal,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  return withLock(join(root, ".kkachi/.state.lock"), signal, work);
}

export function verifyOf({ verify }: State, id: string): string | null {
  return verify.tasks.find((task) => task.id === id)?.command ?? verify.all;
}
