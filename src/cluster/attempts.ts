import { serialize } from "node:v8";
import { calls, orders } from "../core/call.ts";
import { contracts } from "../core/contract.ts";
import type { Executor } from "../fleet/executor.ts";
import { localExecutor } from "../fleet/local.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import type { Cluster } from "./cluster.ts";
import { refsOf, tickets } from "./ticket.ts";
import { dropRefs, listRefs } from "./transport.ts";

/** Runs workers on joined machines. Each is an ordinary call here, whose supervisor holds a stand-in for the agent. */
export function remoteAttempts(repo: Repository, cluster: Cluster): Pick<Executor, "admit" | "attempt"> {
  const { client: _client, ...reach } = cluster;
  // This form keeps the bytes of certificates. It reaches the supervisor through a pipe, and is never stored.
  const { admit, attempt } = localExecutor(repo, serialize(reach).toString("base64"));
  return { admit, attempt };
}

/** Ends the workflows, and drops the refs, that supervisors left and that no call will take up. */
export async function sweepTickets(repo: Repository, { client, remote, project }: Cluster): Promise<void> {
  const book = journal(repo);
  for (const { id, key, contract, takenBy } of book.list(tickets, { phases: ["out"] })) {
    const call = book.get(calls, book.get(orders, key)?.at(-1) ?? "");
    const closed = contract !== null && book.get(contracts, contract)?.state !== "open";
    const killed = call?.state === "killed" && !call.interrupted;
    if (!id.includes(project) || !(takenBy || closed || killed)) continue;
    await client.workflow
      .getHandle(id)
      .terminate()
      .catch((error) => {
        if (error.name !== "WorkflowNotFoundError") throw error;
      });
    await dropRefs(repo, remote, await listRefs(repo, remote, refsOf(id)));
    book.append(tickets, key, { kind: "cleared", id });
  }
}
