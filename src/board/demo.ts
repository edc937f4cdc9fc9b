import { runDemo } from "../demo/demo.ts";
import demo from "../operations/fleet/demo.ts";
import { flag, operation } from "../operations/operation.ts";
import { boardInput } from "./command.ts";

/** How long each scripted worker takes, so that a person can follow. */
const PACE_MS = 3000;

/** The command line's `demo`, which can also show itself on the board. */
export default operation({
  ...demo,
  input: { board: flag("Watch it in a browser, more slowly, until Ctrl-C"), ...boardInput },
  async run({ board, ...options }, context) {
    if (!board) return runDemo(context);
    const { openBoard } = await import("./server.ts");
    const failed = new AbortController();
    const signal = AbortSignal.any([context.signal, failed.signal]);
    let closed: Promise<unknown> | undefined;
    try {
      const result = await runDemo(context, {
        paceMs: PACE_MS,
        async opened({ cwd, env }) {
          ({ closed } = await openBoard({ ...context, cwd, env, signal }, options, context.env));
        },
      });
      if (!signal.aborted) context.progress({ event: "demo", message: "The board stays open until Ctrl-C." });
      await closed;
      return result;
    } finally {
      failed.abort();
    }
  },
});
