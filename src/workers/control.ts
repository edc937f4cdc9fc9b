// A supervisor's socket. Requests are facts in the journal, and a message only says "look now": so a request
// survives a crash, and a program that can reach the socket but not write the journal commands nothing.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { randomHex } from "../core/ids.ts";
import { socketFolder } from "../system/sandbox-paths.ts";

/** A socket's path holds about 100 bytes, which rules out the state folder and some temp folders. */
export function socketPath(): string {
  const name = `keiyaku-${randomHex(16)}.sock`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  return join(socketFolder(), name);
}

/** The socket that a call's worker may reach, named after the one that it may not. */
export function relayPath(socket: string): string {
  return socket.replace(/sock$/, "ask");
}

/** Returns a function that removes the socket. Connections stay open until the process ends. */
export async function listen(path: string, look: () => void): Promise<() => void> {
  const server = createServer((client) => client.on("data", look).on("error", () => {}));
  // Without a socket both sides still poll, so a temp folder that cannot be written only costs time.
  await once(server.listen(path), "listening").catch(() => {});
  return () => server.close();
}

/** Has the supervisor look at the journal, then waits until it ends, `ms` pass or `signal` aborts. */
export function attend(path: string, ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const socket = connect(path, () => socket.write('{"type":"look"}\n'));
    let timer = setTimeout(leave, ms);
    function leave(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", leave);
      socket.destroy();
      resolve();
    }
    signal.addEventListener("abort", leave);
    socket.resume().on("end", leave);
    socket.on("error", () => {
      clearTimeout(timer);
      timer = setTimeout(leave, Math.min(ms, 50));
    });
  });
}
