import { fstatSync, writeSync } from "node:fs";
import { plain } from "../core/plain.ts";
import { errorCode } from "../core/refusal.ts";

export const STDOUT = 1;
export const STDERR = 2;

const COLOURS: Record<string, number> = { "✓": 32, "✗": 31, "⧗": 33, "→": 36 };

/** Writes at once, so nothing is lost at exit, and without the start-up cost of `process.stdout`. */
export function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      if (errorCode(error) === "EPIPE" || errorCode(error) === "EIO") return;
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function isTerminal(descriptor: number): boolean {
  return fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);
}

/** A terminal that can move its cursor and show colour. */
export function isScreen(descriptor: number): boolean {
  return process.env.TERM !== "dumb" && isTerminal(descriptor);
}

/** Text with its terminal escapes removed, and for a terminal with its marks in colour. */
export function painted(descriptor: number, text: string): string {
  const safe = plain(text);
  if (process.env.NO_COLOR || !isScreen(descriptor)) return safe;
  return safe.replace(/[✓✗⧗→]/g, (mark) => `\x1b[${COLOURS[mark]}m${mark}\x1b[0m`);
}

export function print(descriptor: number, text: string): void {
  if (text === "") return;
  const shown = painted(descriptor, text);
  write(descriptor, shown.endsWith("\n") ? shown : `${shown}\n`);
}

/** One line of JSON. The controls that JSON allows raw are escaped too, as a terminal would act on them. */
export function printJson(value: unknown): void {
  const escaped = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  write(STDOUT, `${JSON.stringify(value).replace(/[\x7f-\x9f]/g, escaped)}\n`);
}
