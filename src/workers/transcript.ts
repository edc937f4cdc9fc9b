import { appendFileSync, fstatSync, openSync } from "node:fs";
import type { Ending } from "../core/call.ts";
import { MEBIBYTE } from "../system/files.ts";
import type { WorkerEvent } from "./provider.ts";

export type Entry =
  WorkerEvent | { type: "prompt" | "told" | "stderr" | "cut"; text: string } | ({ type: "ended" } & Ending);

/** Keeps a worker that prints without end from filling the disk. */
const LIMIT = 256 * MEBIBYTE;

/** Returns a function that appends one line of JSON to the file at `path`. */
export function openTranscript(path: string): (entry: Entry) => void {
  const file = openSync(path, "a", 0o600);
  let { size } = fstatSync(file);
  const append = (entry: Entry): void => {
    const line = Buffer.from(`${JSON.stringify({ at: new Date().toISOString(), ...entry })}\n`);
    size += line.length;
    appendFileSync(file, line);
  };
  return (entry) => {
    if (entry.type === "ended") append(entry);
    else if (size < LIMIT) {
      append(entry);
      if (size >= LIMIT) append({ type: "cut", text: `Events past ${LIMIT / MEBIBYTE} MiB are not recorded.` });
    }
  };
}
