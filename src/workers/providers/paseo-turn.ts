import { randomHex } from "../../core/ids.ts";
import type { WorkerEvent } from "../provider.ts";
import type { Tally } from "./paseo-agent.ts";

const ANSWER_LENGTH = 1_000_000;

/** How long an ended turn waits to learn whether a steer that raced its end began another. */
const ECHO_MS = 5000;

export interface StreamEvent {
  type: string;
  turnId?: string;
  reason?: string;
  error?: string;
  usage?: Tally;
  item?: { type: string; text?: string; name?: string; callId?: string; clientMessageId?: string };
}

/** Picks our own turn out of an agent's events, among which people's turns may be. */
export class Turn {
  answer = "";
  /** Only a daemon that names turns can steer one. An older one would cancel it. */
  steerable = false;
  over = false;
  readonly ended: Promise<StreamEvent>;
  readonly #emit: (event: WorkerEvent) => void;
  readonly #unheard = new Set<string>();
  readonly #tools = new Set<string>();
  #settle: (event: StreamEvent) => void = () => {};
  #timer: NodeJS.Timeout | undefined;
  #started = false;
  #id: string | undefined;

  constructor(emit: (event: WorkerEvent) => void) {
    this.#emit = emit;
    this.ended = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  /** The id for a message that is about to be sent. */
  expect(): string {
    const id = randomHex(32);
    this.#unheard.add(id);
    return id;
  }

  forget(id: string): void {
    this.#unheard.delete(id);
  }

  take(event: StreamEvent): void {
    const { type, turnId, item } = event;
    if (item?.clientMessageId && this.#unheard.delete(item.clientMessageId)) {
      if (turnId !== this.#id) this.#begin(turnId);
      this.#started = true;
      this.steerable = turnId !== undefined;
    } else if (!this.steerable && item?.clientMessageId) this.#started = false;
    else if (type === "turn_started" && !this.#started) this.#begin(turnId);
    if (!this.#started || this.over || (turnId && this.#id && turnId !== this.#id)) return;
    if (item) this.#show(item);
    else if (type === "attention_required" && event.reason === "permission")
      this.#emit({ type: "tool", name: "permission", summary: "Waiting for approval in Paseo" });
    else if (/^turn_(completed|failed|canceled)$/.test(type)) {
      this.over = true;
      if (this.steerable && this.#unheard.size > 0) this.#timer = setTimeout(this.#settle, ECHO_MS, event);
      else this.#settle(event);
    }
  }

  #begin(id: string | undefined): void {
    clearTimeout(this.#timer);
    this.#id = id;
    this.#started = true;
    this.over = false;
    this.answer = "";
  }

  #show({ type, text = "", name = "tool", callId }: NonNullable<StreamEvent["item"]>): void {
    if (type === "assistant_message") {
      if (this.answer.length < ANSWER_LENGTH) this.answer += text;
      this.#emit({ type: "text", text });
    } else if (type === "tool_call" && !(callId && this.#tools.has(callId))) {
      if (callId) this.#tools.add(callId);
      this.answer = "";
      this.#emit({ type: "tool", name, summary: "" });
    }
  }
}
