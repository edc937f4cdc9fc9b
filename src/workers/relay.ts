// A worker's verbs run outside it. It sends one line, a request, and reads replies, one a line, up to the outcome.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Context, Progress } from "../core/context.ts";
import { Refusal, type RefusalData } from "../core/refusal.ts";
import { MEBIBYTE, tooLarge } from "../system/files.ts";
import { type Job, type Place, startJob } from "../system/process.ts";
import type { Caller } from "./order.ts";

export type Reply = { progress: Progress } | { result: unknown } | { error: RefusalData };

const REQUEST_LIMIT = 2 * MEBIBYTE;
const MOST_AT_ONCE = 32;

/** How long a cancelled verb has to put things in order. */
const PATIENCE_MS = 10_000;

/** Has the supervisor at `path` run a verb. Closing the connection cancels it. */
export async function ask(path: string, verb: string, input: unknown, context: Context): Promise<unknown> {
  const request = `${JSON.stringify({ verb, input })}\n`;
  if (Buffer.byteLength(request) > REQUEST_LIMIT) throw tooLarge("A worker's request", REQUEST_LIMIT);
  const socket = connect({ path, signal: context.signal });
  const replies = createInterface({ input: socket });
  socket.write(request);
  return new Promise((resolve, reject) => {
    const lost = (cause: string): void =>
      reject(
        context.signal.aborted
          ? context.signal.reason
          : new Refusal("no-supervisor", `This worker's supervisor gave no answer: ${cause}`, { kind: "fault" }),
      );
    replies.on("error", (error: Error) => lost(error.message)).on("close", () => lost("it closed the connection."));
    replies.on("line", (line) => {
      try {
        const reply: Reply = JSON.parse(line);
        if ("progress" in reply) context.progress(reply.progress);
        else if ("error" in reply) reject(new Refusal(reply.error.code, reply.error.message, reply.error));
        else resolve(reply.result);
      } catch {
        lost("its reply was cut short.");
      }
    });
  }).finally(() => socket.destroy());
}

/**
 * Serves `caller`'s requests, each in a process of its own at `place`. Whoever reaches the socket is that caller.
 * Returns a function that cancels what still runs and waits for it.
 */
export async function openRelay(path: string, caller: Caller, place: Place): Promise<() => Promise<unknown>> {
  const clients = new Set<Socket>();
  const running = new Set<Promise<unknown>>();
  const server = createServer((client) => {
    clients.add(client);
    client.on("error", () => {}).on("close", () => clients.delete(client));
    if (Math.max(clients.size - 1, running.size) >= MOST_AT_ONCE) {
      return refuse(client, new Refusal("too-many", `A worker may run ${MOST_AT_ONCE} commands at once.`));
    }
    readRequest(client, (request) => {
      const { ended } = serve(client, `${JSON.stringify(caller)}\n${request}\n`, place);
      running.add(ended);
      void ended.then(() => running.delete(ended));
    });
  });
  // A worker can do its work without the socket, and is told so if it asks.
  await once(server.listen(path), "listening")
    .then(() => chmodSync(path, 0o600))
    .catch(() => {});
  return () => {
    server.close();
    for (const client of clients) client.destroy();
    return Promise.all(running);
  };
}

function refuse(client: Socket, refusal: Refusal): void {
  client.resume().end(`${JSON.stringify({ error: refusal.toJSON() } satisfies Reply)}\n`);
}

function readRequest(client: Socket, take: (request: string) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  client.on("data", function read(chunk: Buffer): void {
    const end = chunk.indexOf("\n");
    size += end < 0 ? chunk.length : end;
    chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
    if (end < 0 && size <= REQUEST_LIMIT) return;
    client.off("data", read);
    if (size > REQUEST_LIMIT) refuse(client, tooLarge("A worker's request", REQUEST_LIMIT));
    else take(Buffer.concat(chunks).toString());
  });
}

/** The end of its stdin cancels the verb, so that the supervisor's death does too. */
function serve(client: Socket, lines: string, place: Place): Job {
  const job = startJob([process.execPath, join(__dirname, "deputy.cjs")], {
    ...place,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const { stdin, stdout } = job.child as ChildProcessWithoutNullStreams;
  stdin.write(lines);
  stdout.pipe(client);
  client.on("close", () => {
    stdin.end();
    stdout.unpipe().resume();
    setTimeout(job.stop, PATIENCE_MS);
  });
  return job;
}
