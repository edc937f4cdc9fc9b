import { serialize } from "node:v8";
import type { Executor } from "../fleet/executor.ts";
import { localExecutor } from "../fleet/local.ts";
import type { Repository } from "../store/project.ts";
import type { Cluster } from "./cluster.ts";

/** Runs workers on joined machines. Each is an ordinary call here, whose supervisor holds a stand-in for the agent. */
export function remoteAttempts(repo: Repository, cluster: Cluster): Pick<Executor, "admit" | "attempt"> {
  const { client: _client, ...reach } = cluster;
  // This form keeps the bytes of certificates. It reaches the supervisor through a pipe, and is never stored.
  const { admit, attempt } = localExecutor(repo, serialize(reach).toString("base64"));
  return { admit, attempt };
}
