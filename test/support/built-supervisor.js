import { join } from "node:path";
import { fileURLToPath } from "node:url";

const DIST = fileURLToPath(new URL("../../dist", import.meta.url));

/** `node:child_process` for source that starts calls, which looks for the built supervisor beside itself. */
export function withBuiltSupervisor(real) {
  const built = (word) => (word.endsWith("supervisor.cjs") ? join(DIST, "supervisor.cjs") : word);
  return { ...real, spawn: (program, args, options) => real.spawn(program, args.map(built), options) };
}
