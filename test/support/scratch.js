import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { locate, repository } from "../../src/store/project.ts";

// The SQLite fallback is loaded with `require`, which the bundle has and a test does not.
globalThis.require ??= createRequire(import.meta.url);

/** A world's repository, for calling the source directly. */
export function repoOf(w, { env, signal = new AbortController().signal } = {}) {
  return repository(locate({ cwd: w.root, env: { ...w.env, ...env }, signal, progress() {} }));
}

/** Whether a process is running. One that only waits to be reaped is not. */
export function isRunning(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid).trim()], { encoding: "utf8" }).stdout.trim());
}
