// The turns of one call. A message leaves the journal's inbox only once a turn has dealt with it.
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, type CallFact, inboxOf, type Message } from "../core/call.ts";
import { asRefusal } from "../core/refusal.ts";
import type { Outcome, Session } from "./provider.ts";
import { recap, type Said } from "./recap.ts";
import type { Entry } from "./transcript.ts";

/** How long an agent has to end an interrupted turn, to take a steer or to close. */
export const PATIENCE_MS = 3000;

const SILENCE: Outcome = { answer: "", fault: null };

export interface Surroundings {
  /** Aborts when the call must end. */
  signal: AbortSignal;
  call(): Call;
  append(fact: CallFact): void;
  record(entry: Entry): void;
  open(): Promise<Session>;
  /** Keeps all that was said, for an agent that has no session. */
  keep(said: Said[]): void;
}

interface Turn {
  session: Session;
  carried: Message[];
  cut: AbortController;
}

export class Conversation {
  readonly #around: Surroundings;
  readonly #said: Said[];
  #opening: string | undefined;
  #turn: Turn | undefined;
  #steering: Promise<void> = Promise.resolve();
  /** The last message that a turn was started for. It starts no second one, so a fault cannot loop. */
  #tried = 0;
  #noticed = 0;

  constructor(around: Surroundings, earlier: Said[], opening: string | undefined) {
    this.#around = around;
    this.#said = [...earlier];
    this.#opening = opening;
    if (opening !== undefined) around.keep([...earlier, { by: "user", text: opening }]);
  }

  /** Whether a message waits that has had no turn yet. */
  get pending(): boolean {
    return this.#inbox().some(({ seq }) => seq > this.#tried);
  }

  /** Opens a session and runs turns while it is sound and messages wait. */
  async run(): Promise<Outcome> {
    const { signal, open } = this.#around;
    try {
      this.#take();
      const session = await patiently(open(), signal);
      if (!session || signal.aborted) return SILENCE;
      for (;;) {
        const outcome = await this.#speak(session);
        if (!outcome) return SILENCE;
        if (!outcome.fault && !signal.aborted && this.pending) continue;
        const whole = outcome.whole === true || !signal.aborted;
        await patiently(session.close?.(), AbortSignal.any([signal, AbortSignal.timeout(10_000)]));
        return { ...outcome, whole };
      }
    } catch (error) {
      return { answer: "", fault: { kind: "crash", message: asRefusal(error).message } };
    }
  }

  /** Acts on messages that have come since the last look. */
  look(): void {
    const turn = this.#turn;
    if (!turn || this.#around.signal.aborted) return;
    for (const message of this.#inbox().filter(({ seq }) => seq > this.#noticed)) {
      this.#noticed = message.seq;
      if (message.interrupt) turn.cut.abort();
      this.#steering = this.#steering.then(() => this.#steer(turn, message));
    }
  }

  async #steer(turn: Turn, message: Message): Promise<void> {
    const { seq, text, interrupt } = message;
    // A message must not overtake one that waits for its own turn.
    const live = this.#turn === turn && !turn.cut.signal.aborted && this.#inbox().every(isBehind(turn, seq));
    const steered = live && (await turn.session.steer?.(text).catch(() => false)) && this.#turn === turn;
    if (steered) {
      turn.carried.push(message);
      this.#around.record({ type: "told", text });
    }
    this.#around.append({
      kind: "taken",
      seqs: [seq],
      how: steered ? "steered" : interrupt ? "interrupted" : "queued",
    });
  }

  /** Nothing, if the agent did not end its turn when it was told to. */
  async #speak(session: Session): Promise<Outcome | undefined> {
    const { signal, call, record, append, keep } = this.#around;
    const turn: Turn = { session, carried: this.#take(), cut: new AbortController() };
    const opening = this.#opening === undefined ? [] : [this.#opening];
    const text = [...opening, ...turn.carried.map(({ text }) => text)].join("\n\n");
    const prompt = call().session ? text : recap(this.#said, text);
    for (const { text } of turn.carried) record({ type: "told", text });
    this.#said.push(...opening.map((text): Said => ({ by: "user", text })));
    this.#opening = undefined;

    const cut = AbortSignal.any([signal, turn.cut.signal]);
    const interrupt = (): void => session.interrupt();
    cut.addEventListener("abort", interrupt);
    this.#turn = turn;
    let outcome: Outcome | undefined;
    try {
      outcome = await patiently(session.prompt(prompt), cut, session.patienceMs);
      cut.removeEventListener("abort", interrupt);
      await Promise.race([this.#steering, sleep(PATIENCE_MS)]);
    } finally {
      cut.removeEventListener("abort", interrupt);
      this.#turn = undefined;
      this.#steering = Promise.resolve();
      this.#tried = Math.max(this.#tried, ...turn.carried.map(({ seq }) => seq));
    }
    const dealtWith = !signal.aborted && (turn.cut.signal.aborted || !outcome?.fault);
    if (dealtWith) this.#said.push(...turn.carried.map(({ text }): Said => ({ by: "user", text })));
    if (outcome?.answer) this.#said.push({ by: "worker", text: outcome.answer });
    keep(this.#said);
    if (dealtWith && turn.carried.length > 0) append({ kind: "heard", seqs: turn.carried.map(({ seq }) => seq) });
    return outcome;
  }

  #take(): Message[] {
    const inbox = this.#inbox();
    const seqs = inbox.filter(({ taken }) => !taken).map(({ seq }) => seq);
    if (seqs.length > 0) this.#around.append({ kind: "taken", seqs, how: "queued" });
    this.#tried = this.#noticed = inbox.at(-1)?.seq ?? this.#tried;
    return inbox;
  }

  #inbox(): Message[] {
    return inboxOf(this.#around.call());
  }
}

function isBehind(turn: Turn, seq: number): (other: Message) => boolean {
  return (other) => other.seq >= seq || turn.carried.some((carried) => carried.seq === other.seq);
}

/** Gives up on `work` a little after `signal` aborts. */
function patiently<Value>(
  work: Promise<Value> | undefined,
  signal: AbortSignal,
  ms = PATIENCE_MS,
): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const leave = (): unknown => setTimeout(resolve, ms, undefined);
    if (signal.aborted) leave();
    signal.addEventListener("abort", leave);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", leave));
  });
}
