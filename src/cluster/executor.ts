import type { Executor } from "../fleet/executor.ts";
import type { Repository } from "../store/project.ts";
import { remoteAttempts } from "./attempts.ts";
import { withRemoteChecks } from "./checks.ts";
import { withCluster } from "./cluster.ts";
import { type ClusterFlags, clusterAddress, withoutTemporal } from "./connection.ts";
import { remoteFrom } from "./transport.ts";

/** Gives `work` an executor that runs on the joined machines, and the repository without Temporal's variables. */
export function temporalExecutor<Result>(
  given: Repository,
  flags: ClusterFlags,
  work: (repo: Repository, executor: Executor) => Promise<Result>,
): Promise<Result> {
  const repo = withoutTemporal(given);
  return withCluster(repo, clusterAddress(given, flags), remoteFrom(repo.cwd, flags.remote), (cluster) =>
    withRemoteChecks(repo, cluster, (check) => work(repo, { ...remoteAttempts(repo, cluster), check })),
  );
}
