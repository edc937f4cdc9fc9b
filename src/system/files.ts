import {
  chmodSync,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { randomHex } from "../core/ids.ts";
import { errorCode, Refusal } from "../core/refusal.ts";

export const MEBIBYTE = 1024 * 1024;

/** Bytes as UTF-8 text without a BOM. Bytes that are not UTF-8 are refused, since a rewrite would destroy them. */
export function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("not-utf8", `${name} is not UTF-8 text.`, { about: [name], hint: "Save it as UTF-8." });
  }
}

export function tooLarge(name: string, limit: number): Refusal {
  const size = limit < MEBIBYTE ? `${limit / 1024} KiB` : `${limit / MEBIBYTE} MiB`;
  return new Refusal("too-large", `${name} is over the limit of ${size}.`, { about: [name] });
}

/** A text file's content, or undefined when there is no such file. */
export function readText(path: string, limit: number = MEBIBYTE): string | undefined {
  const stat = ifPresent(() => statSync(path, { throwIfNoEntry: false }));
  if (!stat) return undefined;
  if (stat.isDirectory()) throw new Refusal("not-a-file", `${path} is a folder, not a file.`, { about: [path] });
  if (stat.size > limit) throw tooLarge(path, limit);
  const bytes = ifPresent(() => readFileSync(path));
  return bytes && decode(bytes, path);
}

/** A JSON file's value, or undefined when there is no such file or it is blank. */
export function readJson(path: string, limit?: number): unknown {
  const text = readText(path, limit);
  try {
    return text?.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    const { message } = error as Error;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position ? `:${text?.slice(0, Number(position)).split("\n").length}` : "";
    throw new Refusal("invalid-json", `${path}${line} is not valid JSON: ${message}`, { about: [path] });
  }
}

/** The last `bytes` of a file of any size, and whether that is all of it. */
export function readTail(path: string, bytes: number): { text: string; cut: boolean } {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const buffer = Buffer.alloc(Math.min(size, bytes));
    readSync(file, buffer, 0, buffer.length, size - buffer.length);
    return { text: buffer.toString(), cut: size > bytes };
  } finally {
    closeSync(file);
  }
}

/** Readers see the old content or the new, never a part. The file keeps its permissions. */
export function writeAtomic(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${basename(path).slice(0, 50)}.${randomHex(8)}.tmp`);
  try {
    writeFileSync(draft, content, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Removes a file or a folder, even one that its last user made read-only. Links are not followed. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    makeWritable(path);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function removeIfEmpty(folder: string): void {
  if (namesIn(folder).length === 0) ifPresent(() => rmdirSync(folder));
}

function makeWritable(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) makeWritable(join(path, name));
}

/** The result of `read`, or undefined when the path it reads does not exist. */
export function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
