import { examineLedger, examineSettings, examineWorkers } from "../../setup/files.ts";
import { asProblem, type Finding, type Observation } from "../../setup/findings.ts";
import { examineLeftovers } from "../../setup/leftovers.ts";
import { examineAgents, examineGit, examineNode, examineSandbox } from "../../setup/machine.ts";
import { locate, type Project } from "../../store/project.ts";
import { operation } from "../operation.ts";

const AREAS: Record<string, (project: Project) => Observation[] | Promise<Observation[]>> = {
  node: examineNode,
  git: examineGit,
  sandbox: examineSandbox,
  agents: examineAgents,
  settings: examineSettings,
  workers: examineWorkers,
  ledger: examineLedger,
  leftovers: examineLeftovers,
};

export default operation({
  summary: "Examine the machine and the project, and say how to mend what is wrong",
  details: `It looks at Node, git, the sandbox, agent programs, settings, worker files, the ledger and leftovers.
It repairs nothing, and exits 1 only for a problem (✗), not for a note (!).`,
  effect: "read",
  callers: "principal",
  input: {},
  async run(_, context) {
    const project = locate(context);
    const byArea = Object.entries(AREAS).map(async ([area, examine]): Promise<Finding[]> => {
      const found = await Promise.resolve(project)
        .then(examine)
        .catch((error) => [asProblem(error)]);
      return found.map((one) => ({ area, ...one }));
    });
    const rows = (await Promise.all(byArea)).flat();
    context.signal.throwIfAborted();
    return { rows, total: rows.length, problems: rows.filter(({ level }) => level === "problem").length };
  },
  exitCode: ({ problems }) => (problems > 0 ? 1 : 0),
});
