import type { Readable, Writable } from "node:stream";
import type { Fault, Price, Usage } from "../core/call.ts";
import type { Env } from "../core/context.ts";
import type { Exit } from "../system/process.ts";

export interface WorkerDefinition {
  name: string;
  /** The kind of provider, after any name from the settings is resolved. */
  provider: string;
  /** The provider's `config` from the settings. */
  config: Record<string, unknown>;
  command?: string[] | undefined;
  model?: string | undefined;
  effort?: string | undefined;
  description?: string | undefined;
  readonly: boolean;
  /** Gives a cost where the agent reports none. */
  price?: Price | undefined;
  timeoutMs?: number | undefined;
  /** How long it may go without an event. */
  stallMs?: number | undefined;
  systemPrompt: string;
}

export type WorkerEvent =
  | { type: "session"; session: string }
  | { type: "text"; text: string }
  | { type: "tool"; name: string; summary: string }
  /** What was used since the last such event. A provider whose agent counts cumulatively subtracts. */
  | ({ type: "usage" } & Usage);

export interface Program {
  stdin: Writable;
  stdout: Readable;
  /** Gives text, which is also recorded. */
  stderr: Readable;
  /** Settles once the program and its descendants are gone and its output is read. */
  ended: Promise<{ exit: Exit; stderr: string }>;
  stop(): void;
}

/** What the supervisor hands a provider. */
export interface Setting {
  worker: WorkerDefinition;
  cwd: string;
  env: Env;
  readonly: boolean;
  /** Its programs run in our sandbox. */
  confined: boolean;
  /** The agent may approve everything: it is confined, or the user turned the sandbox off. */
  unattended: boolean;
  /** An earlier session to continue. */
  resume?: string | undefined;
  /** What that session has used so far, for a provider whose agent keeps counting across a resume. */
  usedBefore: Usage;
  /** Whether its tokens or cost are limited, so that usage must be reported as replies arrive. */
  capped(): boolean;
  /** The only way to start a program, so that each is confined and swept. `env` adds to the worker's. */
  launch(argv: string[], env?: Env): Program;
  emit(event: WorkerEvent): void;
}

export interface Outcome {
  answer: string;
  fault: Fault | null;
  /** The turn is known to have reached its own end, even if it was asked to stop. */
  whole?: boolean;
}

/** One conversation with an agent. */
export interface Session {
  /** Runs one turn to its end. After `interrupt` it settles with whatever there is. */
  prompt(text: string): Promise<Outcome>;
  /** Adds to the running turn. False, or absent, when the text must wait for a turn of its own. */
  steer?(text: string): Promise<boolean>;
  interrupt(): void;
  /** How long an interrupted turn may take to settle, if longer than an agent's. */
  patienceMs?: number;
  /** Lets the agent save its session. The supervisor then stops whatever still runs. */
  close?(): Promise<void>;
}

export type Provider = (setting: Setting) => Session | Promise<Session>;
