import { addSettings, provenSettings } from "../../setup/choices.ts";
import { detect } from "../../setup/recipes.ts";
import { AGENTS, fillRoles } from "../../setup/roles.ts";
import { ignoreLeavings, tryOut, untried } from "../../setup/trial.ts";
import { locate, repository } from "../../store/project.ts";
import { readSettings } from "../../store/settings.ts";
import { findProgram } from "../../system/programs.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Detect the tests and agents here, and write settings and worker files",
  details: `Runs the project's install and test commands on the last commit, in a clean scratch, and enables a check
only if it passes there. Values and files that you already have are kept, so it is safe to repeat.`,
  effect: "write",
  callers: "principal",
  input: {},
  async run(_, context) {
    const project = locate(context);
    const own = readSettings(project);
    const ownChecks = Object.keys(own.checks ?? {});
    const ecosystems = ownChecks.length > 0 ? [] : detect(project.root);
    const repo = project.gitDir ? repository(project) : undefined;
    const findings = repo
      ? await tryOut(repo, ecosystems, own.worktree)
      : untried(ecosystems, "checks need a git repository");
    const ignored = repo ? await ignoreLeavings(repo, findings.usable) : [];
    const agents = AGENTS.filter((name) => findProgram(project.env, name));
    const roles = agents[0] ? fillRoles(project, agents[0], own.run) : { run: {}, files: [] };
    const { added, wrote } = addSettings(project, { ...provenSettings(findings, own), run: roles.run });
    const files = [...(wrote ? [".keiyaku/settings.json"] : []), ...roles.files];
    return {
      root: project.root,
      git: Boolean(repo),
      ownChecks,
      trials: findings.trials,
      agents,
      added,
      files,
      ignored,
    };
  },
});
