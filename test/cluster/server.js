import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { until } from "../support/world.js";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Every string and payload in a history, as text. */
function textsOf(value) {
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsOf) : [String(value)];
}

/** A real Temporal server on a port of its own. Its database lies in `home`, and outlives `stop`. */
export async function temporalServer(home, onEnd) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  let stop = () => {};
  onEnd(() => stop());

  const start = async () => {
    const where = ["--ip", "127.0.0.1", "--port", port, "--db-filename", join(home, "temporal.db")];
    const child = spawn("temporal", ["server", "start-dev", "--headless", ...where], {
      env: { HOME: home, PATH: process.env.PATH },
    });
    await once(child, "spawn").catch((cause) => {
      throw new Error("These tests need `temporal` on PATH: conda-forge has it as temporalio-cli.", { cause });
    });
    const closed = once(child, "close");
    stop = () => child.kill("SIGKILL") && closed;
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
    await until(() => {
      if (child.exitCode !== null) throw new Error(`The Temporal server ended: ${log}`);
      return /Server: +\S+:\d+/.test(log);
    }, 60_000);
  };

  const histories = async () => {
    const connection = await Connection.connect({ address });
    try {
      const texts = [];
      for await (const { history } of new Client({ connection }).workflow.list().intoHistories())
        texts.push(textsOf(history).join("\n"));
      return texts;
    } finally {
      await connection.close();
    }
  };
  await start();
  return { address, start, stop: () => stop(), histories };
}
