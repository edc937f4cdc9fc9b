import type { Book } from "./book.ts";

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the agent does not say. */
  costUsd: number | null;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: null };

/** Why a call gave no answer to rely on. */
export interface Fault {
  kind: "auth" | "rate-limit" | "server" | "crash" | "unstartable";
  message: string;
  /** For a rate limit, how long the service asked us to wait. */
  retryAfterMs?: number | undefined;
}

interface Start {
  worker: string;
  provider: string;
  title: string;
  contract: string | null;
  attempt: number;
  alias: string | null;
  cwd: string;
  readonly: boolean;
  /** Marks the worker's processes, so that they are found even after the supervisor's death. */
  token: string;
  socket: string;
  /** The supervisor's, for people. It may have passed to another program, so nothing signals it. */
  pid: number;
  transcript: string;
}

export interface Ending {
  state: "done" | "failed" | "killed";
  answer: string;
  fault: Fault | null;
}

export type CallFact =
  | ({ kind: "called" } & Start)
  | { kind: "session"; session: string }
  /** What was used since the last such fact. */
  | ({ kind: "used" } & Usage)
  | { kind: "kill-asked" }
  | ({ kind: "ended" } & Ending);

export interface Call extends Start, Omit<Ending, "state"> {
  id: string;
  state: "running" | Ending["state"];
  /** The agent's own name for the conversation, by which it is resumed. */
  session: string | null;
  usage: Usage;
  killAsked: boolean;
  startedAt: string;
  endedAt: string | null;
}

export const calls: Book<Call, CallFact> = {
  name: "call",
  owner: (call) => call.contract,
  phase: (call) => call.state,
  fold(call, fact, id) {
    if (fact.kind === "called") {
      const { kind: _kind, seq: _seq, at, ...start } = fact;
      const usage = { inputTokens: 0, outputTokens: 0, costUsd: null };
      const blank = { answer: "", fault: null, session: null, killAsked: false, endedAt: null };
      return { id, state: "running", ...start, ...blank, usage, startedAt: at };
    }
    if (!call) throw new Error(`${id} has a ${fact.kind} fact before it was called.`);
    switch (fact.kind) {
      case "session":
        return { ...call, session: fact.session };
      case "used":
        return { ...call, usage: addUsage(call.usage, fact) };
      case "kill-asked":
        return { ...call, killAsked: true };
      case "ended":
        return { ...call, state: fact.state, answer: fact.answer, fault: fact.fault, endedAt: fact.at };
    }
  },
};

function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null ? b.costUsd : a.costUsd + (b.costUsd ?? 0),
  };
}

/** Keyed by `@name`: the call that the alias was last given to. */
export const aliases: Book<{ call: string }, { kind: "given"; call: string }> = {
  name: "alias",
  phase: () => "given",
  fold: (_, { call }) => ({ call }),
};

/** A call as people and their programs see it. */
export type CallReport = Omit<Call, "token" | "socket" | "killAsked">;

export function reportCall({ token: _token, socket: _socket, killAsked: _killAsked, ...report }: Call): CallReport {
  return report;
}
