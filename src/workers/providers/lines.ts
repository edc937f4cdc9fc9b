import type { Fault } from "../../core/call.ts";
import { asRefusal } from "../../core/refusal.ts";
import { MEBIBYTE } from "../../system/files.ts";
import type { Program } from "../provider.ts";
import { faultOfExit } from "./faults.ts";

/** One message may hold a whole file or picture. */
const LINE_LIMIT = 64 * MEBIBYTE;

/** Shell profiles and version managers print banners, but a program that prints this many speaks no protocol. */
const JUNK_LIMIT = 1000;
const JUNK_SHOWN = 200;

/** How long an agent has to save its session once its input has ended. */
const CLOSE_MS = 2000;

export interface Lines {
  send(message: object): void;
  /** Settles once the program is gone, with the fault for whatever still waits on it. */
  gone: Promise<Fault>;
  /** Ends the program's input and waits for it to exit, stopping it if it lingers. */
  close(): Promise<void>;
}

/** Talks to a program in JSON objects, one a line. If `receive` throws, the program is stopped and `gone` says why. */
export function openLines<Message>(program: Program, receive: (message: Message) => void): Lines {
  let parts: Buffer[] = [];
  let size = 0;
  let junk = { count: 0, last: "" };
  let broken: string | undefined;

  function abandon(reason: string): void {
    broken ??= reason;
    program.stop();
  }

  function take(): void {
    const line = Buffer.concat(parts).toString().trim();
    parts = [];
    size = 0;
    if (!line || broken) return;
    const message = parse(line);
    if (!message) {
      junk = { count: junk.count + 1, last: line.slice(0, JUNK_SHOWN) };
      if (junk.count > JUNK_LIMIT) abandon(`The agent printed over ${JUNK_LIMIT} lines in a row outside its protocol.`);
      return;
    }
    junk = { count: 0, last: "" };
    try {
      receive(message as Message);
    } catch (error) {
      abandon(`A message from the agent could not be handled: ${asRefusal(error).message}`);
    }
  }

  // Not readline, which has no bound and also splits at U+2028, a character that JSON strings may hold.
  program.stdout.on("end", take).on("data", (chunk: Buffer) => {
    for (let start = 0; start < chunk.length && !broken; ) {
      const end = chunk.indexOf("\n", start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      parts.push(part);
      size += part.length;
      start += part.length + 1;
      if (size > LINE_LIMIT) abandon(`The agent printed a line of over ${LINE_LIMIT / MEBIBYTE} MiB.`);
      else if (end >= 0) take();
    }
  });

  const gone = program.ended.then((ended): Fault => {
    const { kind, message } = broken ? { kind: "crash" as const, message: broken } : faultOfExit(ended);
    return { kind, message: junk.count ? `${message}\nIts last line was not a JSON object: ${junk.last}` : message };
  });
  return {
    send: (message) => void program.stdin.write(`${JSON.stringify(message)}\n`),
    gone,
    async close(): Promise<void> {
      program.stdin.end();
      const timer = setTimeout(program.stop, CLOSE_MS);
      await gone;
      clearTimeout(timer);
    },
  };
}

function parse(line: string): object | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
