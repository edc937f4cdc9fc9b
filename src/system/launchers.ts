import { join } from "node:path";
import { shellWord } from "../core/plain.ts";

type Script = "keiyaku" | "kkachi" | "hook";

/** Starts one of our scripts by absolute paths, so that nothing depends on PATH. */
export function ownArgv(script: Script, ...words: string[]): string[] {
  return [process.execPath, join(__dirname, `${script}.cjs`), ...words];
}

/** The same as a line for a POSIX shell. */
export function ownCommand(script: Script, ...words: string[]): string {
  return ownArgv(script, ...words)
    .map(shellWord)
    .join(" ");
}
