import { createInterface } from "node:readline";
import * as v from "valibot";
import type { Context } from "../../core/context.ts";
import { asRefusal, usage } from "../../core/refusal.ts";
import { perform } from "../../operations/operation.ts";
import { keiyaku, loadVerb } from "../../text/programs.ts";
import type { Caller } from "../../workers/order.ts";
import type { Reply } from "../../workers/relay.ts";

const requestSchema = v.pipe(v.string(), v.parseJson(), v.object({ verb: v.string(), input: v.unknown() }));

function reply(message: Reply): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(`${JSON.stringify(message)}\n`, resolve));
}

/** Reads two lines, the supervisor's account of the caller and then the worker's request, and runs that verb. */
export async function main(): Promise<void> {
  const stop = new AbortController();
  process.on("SIGTERM", () => stop.abort());
  process.stdout.on("error", () => stop.abort());
  const stdin = createInterface({ input: process.stdin }).on("close", () => stop.abort());
  const lines = stdin[Symbol.asyncIterator]();
  try {
    const caller: Caller = JSON.parse((await lines.next()).value);
    const request = v.safeParse(requestSchema, (await lines.next()).value);
    if (!request.success) throw usage("A request is one line of JSON, with a verb and its input.");
    const verb = await loadVerb(keiyaku, request.output.verb);
    if (!verb) throw usage("There is no such command.");
    const context: Context = {
      // The recorded worktree only tells a read which contract is meant when none is named.
      cwd: (verb.operation.effect === "read" && caller.worktree) || process.cwd(),
      env: { ...process.env },
      signal: stop.signal,
      progress: (progress) => void reply({ progress }),
    };
    await reply({ result: await perform(verb.name, verb.operation, request.output.input, context, caller) });
  } catch (error) {
    await reply({ error: asRefusal(error).toJSON() });
  }
}
