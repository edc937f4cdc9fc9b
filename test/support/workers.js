import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./world.js";

/** Defines a `command` worker that runs a shell script. */
export function defineWorker(w, name, script, more = "") {
  w.write({
    [join(w.bin, `${name}-worker`)]: `#!/bin/sh\n${script}\n`,
    [`.keiyaku/akumas/${name}.md`]: `---\nprovider: command\ncommand: [${name}-worker]\n---\n${more}`,
  });
}

/** The process ids that a worker wrote on one line of a file in HOME. */
export async function pidsIn(w, file) {
  await until(() => existsSync(join(w.home, file)) && w.read(file, w.home).endsWith("\n"));
  return w.read(file, w.home).trim().split(" ").map(Number);
}

/** An ended process that nobody has reaped yet is not alive. */
export function alive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "latin1").includes(") Z ");
  } catch {
    return false;
  }
}

/** Gives a world's user these `sandbox` settings, and returns the world. */
export function withSandbox(w, sandbox) {
  w.write({ ".keiyaku/settings.json": { sandbox } }, w.home);
  return w;
}

/** For programs that leave markers in HOME. */
export const openHome = (w) => withSandbox(w, { write: ["~"] });

/** For programs that report process ids, which mean nothing outside a sandbox. */
export const unconfined = (w) => withSandbox(w, { mode: "off" });
