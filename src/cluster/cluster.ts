import type { Client } from "@temporalio/client";
import type { Repository } from "../store/project.ts";
import { type ClusterAddress, connectClient } from "./connection.ts";
import { projectId } from "./transport.ts";

/** What the coordinator and every joined machine share. */
export interface Cluster {
  client: Client;
  address: ClusterAddress;
  /** May hold credentials, so it is never stored, printed or sent. */
  remote: string;
  /** The same on every machine. Queue names and workflow ids carry it, so that projects can share a namespace. */
  project: string;
}

/** A joined machine, as its activities see it. */
export interface Machine {
  /** Its clone. The signal is that of `join`. */
  repo: Repository;
  cluster: Cluster;
  name: string;
}

/** Every machine serves this queue: all workflows start on it, and checks run on it. */
export function checkQueue({ project }: Cluster): string {
  return `keiyaku-${project}-checks`;
}

/** For the activities of attempts, served by the machines that have this kind of provider. */
export function providerQueue({ project }: Cluster, provider: string): string {
  return `keiyaku-${project}-provider-${provider}`;
}

export async function withCluster<Result>(
  repo: Repository,
  address: ClusterAddress,
  remote: string,
  work: (cluster: Cluster) => Promise<Result>,
): Promise<Result> {
  const client = await connectClient(address);
  try {
    return await work({ client, address, remote, project: await projectId(repo, remote) });
  } finally {
    await client.connection.close();
  }
}

const ACTIVITY_QUEUE = 2;

/** Whether a machine has asked `queue` for work in the last few minutes. */
export async function isServed({ client }: Cluster, queue: string): Promise<boolean> {
  const { namespace } = client.options;
  const request = { namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
  return (await client.workflowService.describeTaskQueue(request)).pollers.length > 0;
}
