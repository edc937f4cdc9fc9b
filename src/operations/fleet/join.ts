import { joinCluster } from "../../cluster/join.ts";
import { list, operation, option } from "../operation.ts";
import { clusterInput, upTo } from "./inputs.ts";

export default operation({
  summary: "Lend this machine to a cluster's runs",
  details: `Takes attempts and checks from \`keiyaku run --temporal\` until Ctrl-C, and confines them as local work is.
In a clone it uses that clone's settings and untracked files. Elsewhere it keeps a clone under KEIYAKU_HOME.`,
  effect: "write",
  callers: "principal",
  input: {
    ...clusterInput,
    jobs: option(upTo(1000), "How many attempts run at once, and how many checks (default: 1)"),
    provider: list("The providers to take work for (default: those whose programs are here)"),
  },
  cli: { streams: true },
  run: ({ jobs = 1, ...rest }, context) => joinCluster(context, { ...rest, jobs }),
});
