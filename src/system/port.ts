import type { AddressInfo } from "node:net";

/** A TCP port that nothing listens on and that is not in `taken`. */
export async function freePort(taken: Set<number> = new Set()): Promise<number> {
  const { createServer } = process.getBuiltinModule("node:net");
  const server = createServer();
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  try {
    // The port stays open during the next try, so the system cannot offer it twice.
    return taken.has(port) ? await freePort(taken) : port;
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
}
