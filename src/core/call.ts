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
  kind:
    | "auth"
    | "rate-limit"
    | "server"
    | "crash"
    | "unstartable"
    | "stall"
    | "timeout"
    | "limit"
    | "budget"
    | "unpriced";
  message: string;
  /** For a rate limit, how long the service asked us to wait. */
  retryAfterMs?: number | undefined;
}

/** USD for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** The most that one call may use. Tokens are input and output together. */
export interface Limit {
  tokens?: number | undefined;
  costUsd?: number | undefined;
}

export type Delivery = "steered" | "queued" | "interrupted";

export interface Message {
  seq: number;
  text: string;
  interrupt: boolean;
  /** A supervisor has seen it. */
  taken: boolean;
}

export type Role = "work" | "review" | "plan";

/** Why a run made a call. Calls that people make have none of this. */
export interface Purpose {
  key?: string | undefined;
  role?: Role | undefined;
  debt?: string | null | undefined;
  /** The budget that pays for it. */
  budget?: string | undefined;
}

export interface Start extends Purpose {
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
  proofOrReview?: boolean;
  price?: Price | undefined;
  limit?: Limit | undefined;
  /** The session that it continues, and what that has used. */
  inherits?: { session: string; usage: Usage } | undefined;
}

export interface Ending {
  state: "done" | "failed" | "killed";
  answer: string;
  fault: Fault | null;
}

export type CallFact =
  | ({ kind: "called" } & Start)
  | ({ kind: "resumed" } & Start)
  | { kind: "told"; text: string; interrupt: boolean }
  | { kind: "taken"; seqs: number[]; how: Delivery }
  /** A turn has dealt with these messages. */
  | { kind: "heard"; seqs: number[] }
  | { kind: "session"; session: string }
  /** What was used since the last such fact. */
  | ({ kind: "used" } & Usage)
  | { kind: "adopted"; budget: string | undefined }
  /** A run that stops `interrupt`s its calls, for a later one to resume. */
  | { kind: "kill-asked"; interrupt?: boolean }
  /** It is `orphaned` if its supervisor died. */
  | ({ kind: "ended"; orphaned?: boolean } & Ending);

export interface Call extends Omit<Start, "inherits">, Omit<Ending, "state"> {
  id: string;
  state: "running" | Ending["state"];
  /** The agent's own name for the conversation, by which it is resumed. */
  session: string | null;
  usage: Usage;
  /** What the agent itself has counted, in this call and in its whole session. No price enters these. */
  counted?: { call: Usage; session: Usage };
  /** The messages that no turn has dealt with yet, oldest first. */
  inbox?: Message[];
  killAsked: boolean;
  /** It was cut off, by neither its own fault nor a person's wish. */
  interrupted?: boolean;
  startedAt: string;
  endedAt: string | null;
}

export const calls: Book<Call, CallFact> = {
  name: "call",
  owner: (call) => call.contract,
  phase: (call) => call.state,
  fold(call, fact, id) {
    if (fact.kind === "called" || fact.kind === "resumed") {
      const { kind: _kind, seq: _seq, at, inherits, ...start } = fact;
      const blank = { answer: "", fault: null, session: inherits?.session ?? null, killAsked: false, endedAt: null };
      const counted = { call: call ? countedOf(call).call : NO_USAGE, session: inherits?.usage ?? NO_USAGE };
      const kept = { usage: call?.usage ?? NO_USAGE, inbox: call ? inboxOf(call) : [] };
      return { id, state: "running", ...start, ...blank, ...kept, counted, startedAt: at };
    }
    if (!call) throw new Error(`${id} has a ${fact.kind} fact before it was called.`);
    switch (fact.kind) {
      case "session":
        return { ...call, session: fact.session };
      case "used": {
        const before = countedOf(call);
        const counted = { call: addUsage(before.call, fact), session: addUsage(before.session, fact) };
        return { ...call, counted, usage: priced(counted.call, call.price) };
      }
      case "told": {
        const { seq, text, interrupt } = fact;
        return { ...call, inbox: [...inboxOf(call), { seq, text, interrupt, taken: false }] };
      }
      case "taken":
        return {
          ...call,
          inbox: inboxOf(call).map((one) => ({ ...one, taken: one.taken || fact.seqs.includes(one.seq) })),
        };
      case "heard":
        return { ...call, inbox: inboxOf(call).filter(({ seq }) => !fact.seqs.includes(seq)) };
      case "adopted":
        return { ...call, budget: fact.budget };
      case "kill-asked":
        // A person's kill stands, whichever came first.
        return {
          ...call,
          killAsked: true,
          interrupted: Boolean(fact.interrupt && (!call.killAsked || call.interrupted)),
        };
      case "ended": {
        const { state, answer, fault, orphaned, at: endedAt } = fact;
        const interrupted = state === "killed" ? !call.killAsked || call.interrupted === true : orphaned === true;
        return { ...call, state, answer, fault, endedAt, interrupted };
      }
    }
  },
};

export function inboxOf(call: Call): Message[] {
  return call.inbox ?? [];
}

function countedOf(call: Call): { call: Usage; session: Usage } {
  return call.counted ?? { call: call.usage, session: call.usage };
}

export function sessionUsage(call: Call): Usage {
  return call.session ? countedOf(call).session : NO_USAGE;
}

/** An agent that knows no price for its model may say that it costs 0. */
function priced(usage: Usage, price: Price | undefined): Usage {
  if (usage.costUsd || !price) return usage;
  return { ...usage, costUsd: (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6 };
}

export function tokensOf(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens;
}

export function overLimit({ usage, limit }: Call): Fault | undefined {
  const tokens = tokensOf(usage);
  const over = (used: string, most: string): Fault => ({
    kind: "limit",
    message: `It used ${used}, past its limit of ${most}.`,
  });
  if (limit?.tokens !== undefined && tokens > limit.tokens) return over(`${tokens} tokens`, `${limit.tokens}`);
  if (limit?.costUsd === undefined || usage.costUsd === null || usage.costUsd <= limit.costUsd) return undefined;
  return over(`$${usage.costUsd.toFixed(4)}`, `$${limit.costUsd.toFixed(4)}`);
}

function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null ? b.costUsd : a.costUsd + (b.costUsd ?? 0),
  };
}

/** Keyed by the key of a run's order: the calls made for it, oldest first. */
export const orders: Book<string[], { kind: "given"; call: string }> = {
  name: "order",
  phase: () => "given",
  fold: (earlier = [], { call }) => [...earlier, call],
};

/** Keyed by `@name`: the call that the alias was last given to. */
export const aliases: Book<{ call: string }, { kind: "given"; call: string }> = {
  name: "alias",
  phase: () => "given",
  fold: (_, { call }) => ({ call }),
};

/** What every receipt of a call says when no sandbox of ours can reach its agent. */
export function outOfReach({ provider }: Pick<Call, "provider">): { readonly?: false; caveat?: string } {
  if (provider !== "paseo") return {};
  const caveat =
    "Paseo's daemon runs outside Keiyaku's sandbox, under its own permissions: nothing keeps it from writing.";
  return { readonly: false, caveat };
}

/** A call as people and their programs see it. */
export type CallReport = Omit<Call, "token" | "socket" | "killAsked" | "counted" | "inbox"> & {
  unanswered: string[];
  caveat?: string;
};

export function reportCall(call: Call): CallReport {
  const { token: _token, socket: _socket, killAsked: _killAsked, counted: _counted, inbox: _inbox, ...report } = call;
  return { ...report, ...outOfReach(call), unanswered: inboxOf(call).map(({ text }) => text) };
}
