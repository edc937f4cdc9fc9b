import { readSync } from "node:fs";
import { resolve } from "node:path";
import { errorCode, Refusal, usage } from "../core/refusal.ts";
import type { Operation } from "../operations/operation.ts";
import { decode, MEBIBYTE, readText, tooLarge } from "../system/files.ts";

const LIMIT = 256 * MEBIBYTE;

export function readStdin(): string {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(65_536);
  for (let size = 0; ; ) {
    try {
      const length = readSync(0, buffer);
      if (length === 0) break;
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      size += length;
    } catch (error) {
      if (errorCode(error) === "EOF") break;
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
    if (size > LIMIT) throw tooLarge("Standard input", LIMIT);
  }
  return decode(Buffer.concat(chunks), "Standard input");
}

/** Replaces file names and `-` in `input` with the text that they stand for. Returns what stdin held, if read. */
export function fillText(input: Record<string, unknown>, operation: Operation, cwd: string): string | undefined {
  const { files = [], stdin = [] } = operation.cli ?? {};
  Object.assign(input, operation.cli?.arrange?.(input));
  let piped: string | undefined;
  for (const key of [...files, ...stdin]) {
    const value = input[key];
    if (value === "-") {
      if (piped !== undefined) throw usage("Only one argument can be - (stdin).");
      piped = readStdin();
      input[key] = piped;
    } else if (typeof value === "string" && files.includes(key)) {
      input[key] = readText(resolve(cwd, value), LIMIT);
      const hint =
        "debt" in operation.input && !value.includes(".")
          ? `If that is a debt, write --debt ${value}`
          : `Give a path from ${cwd}, or - to read stdin.`;
      if (input[key] === undefined)
        throw new Refusal("no-file", `There is no file ${value}.`, { about: [value], hint });
    }
  }
  return piped;
}
