import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Entry } from "../../workers/transcript.ts";
import { type AttemptProgress, MOST_BYTES } from "../attempt-payloads.ts";

type Event = AttemptProgress["events"][number];

/** The coordinator looks every second, so an event this old has been read, or its reader is away. */
const FRESH_MS = 60_000;
const PIECE_LENGTH = 16_000;

/** The newest events of a call's transcript, within a fixed size. */
export class EventWindow {
  #kept: { event: Event; bytes: number; at: number }[] = [];
  #count = 0;
  #offset = 0;
  #unfinished = "";
  readonly #decoder = new StringDecoder();
  readonly #buffer = Buffer.allocUnsafe(MOST_BYTES.events);

  read(transcript: string | undefined): Pick<AttemptProgress, "count" | "events"> {
    if (transcript) this.#follow(transcript);
    this.#kept = this.#kept.filter(({ at }) => Date.now() - at < FRESH_MS);
    return { count: this.#count, events: this.#kept.map(({ event }) => event) };
  }

  #follow(transcript: string): void {
    const file = openSync(transcript, "r");
    try {
      for (;;) {
        const size = readSync(file, this.#buffer, { position: this.#offset });
        if (size === 0) return;
        this.#offset += size;
        const lines = this.#decoder.write(this.#buffer.subarray(0, size)).split("\n");
        lines[0] = this.#unfinished + lines[0];
        this.#unfinished = lines.pop() ?? "";
        this.#add(lines.flatMap((line) => eventsOf(JSON.parse(line))));
      }
    } finally {
      closeSync(file);
    }
  }

  #add(events: Event[]): void {
    this.#count += events.length;
    const added = events.map((event) => ({ event, bytes: Buffer.byteLength(JSON.stringify(event)), at: Date.now() }));
    const all = [...this.#kept, ...added];
    let total = 0;
    const over = all.findLastIndex(({ bytes }) => {
      total += bytes;
      return total > MOST_BYTES.events;
    });
    this.#kept = all.slice(over + 1);
  }
}

function eventsOf(entry: Entry): Event[] {
  const { type } = entry;
  if (type === "tool") return [{ type, name: entry.name.slice(0, 200), summary: entry.summary.slice(0, PIECE_LENGTH) }];
  if (type !== "text" && type !== "stderr" && type !== "cut") return [];
  return (entry.text.match(new RegExp(`.{1,${PIECE_LENGTH}}`, "gsu")) ?? []).map((text) => ({ type, text }));
}
