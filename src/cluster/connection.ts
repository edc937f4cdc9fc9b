import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, TLSConfig } from "@temporalio/client";
import type { Context } from "../core/context.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { ifPresent } from "../system/files.ts";
import { clientSdk } from "./sdk.ts";

const CONNECT_MS = 5000;

export interface ClusterFlags {
  temporal?: string | undefined;
  remote?: string | undefined;
  namespace?: string | undefined;
  apiKey?: string | undefined;
  tls?: boolean | undefined;
  tlsCertPath?: string | undefined;
  tlsKeyPath?: string | undefined;
  tlsCaPath?: string | undefined;
  tlsServerName?: string | undefined;
}

/** Holds secrets, so it is never stored or sent. */
export interface ClusterAddress {
  address: string;
  namespace: string;
  tls: TLSConfig | false;
  apiKey?: string;
}

/** Flags win over Temporal's own variables. An API key or any TLS setting turns TLS on, unless TEMPORAL_TLS is false. */
export function clusterAddress({ env, cwd }: Context, flags: ClusterFlags): ClusterAddress {
  const address = flags.temporal ?? env.TEMPORAL_ADDRESS;
  if (!address) throw usage("Give the Temporal server with --temporal HOST:PORT or TEMPORAL_ADDRESS.");
  const port = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i.exec(address);
  if (!port || Number(port[1]) > 65535) throw usage("The Temporal server's address must be HOST:PORT.");
  const pem = (flag: string | undefined, variable: string): Buffer | undefined => {
    const path = flag ?? env[`${variable}_PATH`];
    const data = env[`${variable}_DATA`];
    if (!path) return data ? Buffer.from(data) : undefined;
    const bytes = ifPresent(() => readFileSync(resolve(cwd, path)));
    if (!bytes) throw usage(`There is no file ${path}.`);
    return bytes;
  };
  const crt = pem(flags.tlsCertPath, "TEMPORAL_TLS_CLIENT_CERT");
  const key = pem(flags.tlsKeyPath, "TEMPORAL_TLS_CLIENT_KEY");
  if (!crt !== !key) throw usage("A client certificate and its key go together: --tls-cert-path and --tls-key-path.");
  const authority = pem(flags.tlsCaPath, "TEMPORAL_TLS_SERVER_CA_CERT");
  const serverName = flags.tlsServerName || env.TEMPORAL_TLS_SERVER_NAME;
  const apiKey = flags.apiKey || env.TEMPORAL_API_KEY;
  const implied = Boolean(apiKey || crt || authority || serverName);
  const secure = flags.tls || (env.TEMPORAL_TLS ? !/^(false|0)$/i.test(env.TEMPORAL_TLS) : implied);
  return {
    address,
    namespace: flags.namespace || env.TEMPORAL_NAMESPACE || "default",
    tls: secure && {
      ...(crt && key && { clientCertPair: { crt, key } }),
      ...(authority && { serverRootCACertificate: authority }),
      ...(serverName && { serverNameOverride: serverName }),
    },
    ...(apiKey && { apiKey }),
  };
}

/** Workers, hooks and checks inherit the environment, and must get no way into the cluster. */
export function withoutTemporal<Place extends Context>(place: Place, flags: ClusterFlags): Place {
  const kept = Object.entries(place.env).filter(([name]) => !name.startsWith("TEMPORAL_"));
  const key = flags.tlsKeyPath ?? place.env.TEMPORAL_TLS_CLIENT_KEY_PATH;
  // The sandbox hides the file that this names.
  return { ...place, env: { ...Object.fromEntries(kept), KEIYAKU_SECRET_FILE: key && resolve(place.cwd, key) } };
}

/** A client that has asked nothing yet, so the server may be away. */
export async function openClient({ namespace, ...server }: ClusterAddress): Promise<Client> {
  const { Client, Connection } = await clientSdk();
  const channelArgs = { "grpc.max_reconnect_backoff_ms": 2000 };
  return new Client({ connection: Connection.lazy({ ...server, connectTimeout: CONNECT_MS, channelArgs }), namespace });
}

/** Close it with `client.connection.close()`. */
export async function connectClient(server: ClusterAddress): Promise<Client> {
  const client = await openClient(server);
  const { connection } = client;
  const { namespace } = server;
  try {
    await connection.withDeadline(Date.now() + CONNECT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
    return client;
  } catch (error) {
    await connection.close();
    if (statusOf(error) === NOT_FOUND) {
      throw new Refusal("no-namespace", `Temporal at ${server.address} has no namespace ${namespace}.`);
    }
    const cause = (error as { details?: string }).details ?? (error as Error).message;
    throw new Refusal("temporal-unreachable", `Cannot reach Temporal at ${server.address}: ${cause}`, {
      hint: "Check that the server runs, and the TLS and API key settings.",
    });
  }
}

const NOT_FOUND = 5;
/** gRPC's cancelled, unknown, deadline exceeded, resource exhausted, aborted, internal and unavailable. */
const PASSING = [1, 2, 4, 8, 10, 13, 14];

function statusOf(error: unknown): number | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "number" ? error.code : statusOf(error.cause);
}

/** Repeats a request, which must be safe to repeat, for as long as the server is away. `signal` ends it at once. */
export async function patiently<Result>(
  client: Client,
  signal: AbortSignal,
  request: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    signal.throwIfAborted();
    // The client never removes its listeners, so it gets a signal of its own.
    const own = AbortSignal.any([signal]);
    const aborted = new Promise<never>((_, reject) => own.addEventListener("abort", () => reject(own.reason)));
    try {
      return await Promise.race([client.withAbortSignal(own, request), aborted]);
    } catch (error) {
      signal.throwIfAborted();
      if (!PASSING.includes(statusOf(error) ?? 0)) throw error;
      await sleep(500, undefined, { signal });
    }
  }
}
