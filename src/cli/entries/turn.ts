import { answerHook } from "../../hosts/hook.ts";

/** A host that gives up on its hook sends a signal, which must also end a running `verify`. */
export function main(host: string, input: unknown, cwd: string): Promise<object> {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => controller.abort());
  return answerHook(host, input, { cwd, env: { ...process.env }, signal: controller.signal, progress() {} });
}
