import type { Executor } from "../fleet/executor.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { findWorker } from "../workers/definition.ts";
import { remoteAttempts } from "./attempts.ts";
import { withRemoteChecks } from "./checks.ts";
import { type Cluster, isServed, providerQueue, withCluster } from "./cluster.ts";
import { type ClusterFlags, clusterAddress, withoutTemporal } from "./connection.ts";
import { refsOf, tickets } from "./ticket.ts";
import { CLUSTER_REFS, dropRefs, listRefs, remoteFrom } from "./transport.ts";

/** Gives `work` an executor that runs on the joined machines, and the repository without Temporal's variables. */
export function temporalExecutor<Result>(
  given: Repository,
  flags: ClusterFlags,
  work: (repo: Repository, executor: Executor) => Promise<Result>,
): Promise<Result> {
  const repo = withoutTemporal(given);
  return withCluster(repo, clusterAddress(given, flags), remoteFrom(repo.cwd, flags.remote), async (cluster) => {
    const attempts = remoteAttempts(repo, cluster);
    const asked = new Set<string>();
    const admit: Executor["admit"] = async (worker, role) => {
      await attempts.admit(worker, role);
      const { provider } = await findWorker(repo, worker);
      if (asked.has(provider) || (await isServed(cluster, providerQueue(cluster, provider)))) return;
      asked.add(provider);
      const message = `⧗ No machine with the provider ${provider} has joined yet, so its work will wait for one.`;
      repo.progress({ event: "no-machine", message, provider });
    };
    try {
      return await withRemoteChecks(repo, cluster, (check) => work(repo, { ...attempts, admit, check }));
    } finally {
      // The next run tries again.
      await dropTaken(repo, cluster).catch(() => {});
    }
  });
}

/** Drops the refs that a crash left of attempts whose work is here. Those of any other may hold its only copy. */
async function dropTaken(repo: Repository, { remote }: Cluster): Promise<void> {
  const refs = await listRefs(repo, remote, `${CLUSTER_REFS}attempts/`);
  if (refs.length === 0) return;
  const taken = journal(repo).list(tickets, { phases: ["taken"] });
  const folders = new Set(taken.map(({ id }) => refsOf(id)));
  const spent = refs.filter((ref) => folders.has(ref.replace(/[^/]+$/, "")));
  await dropRefs(repo, remote, spent);
}
