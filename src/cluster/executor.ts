import type { Executor } from "../fleet/executor.ts";
import type { Repository } from "../store/project.ts";
import { findWorker } from "../workers/definition.ts";
import { remoteAttempts, sweepTickets } from "./attempts.ts";
import { withRemoteChecks } from "./checks.ts";
import { isServed, providerQueue, withCluster } from "./cluster.ts";
import { type ClusterFlags, clusterAddress, withoutTemporal } from "./connection.ts";
import { remoteFrom } from "./transport.ts";

/** Gives `work` an executor that runs on the joined machines, and the repository without Temporal's variables. */
export function temporalExecutor<Result>(
  given: Repository,
  flags: ClusterFlags,
  work: (repo: Repository, executor: Executor) => Promise<Result>,
): Promise<Result> {
  const repo = withoutTemporal(given, flags);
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
      await sweepTickets(repo, cluster).catch(() => {});
    }
  });
}
