import { join } from "node:path";
import * as v from "valibot";
import { MODE_HELP } from "../../../core/modes.ts";
import { type Policy, type PolicyOptions, resolvePolicy } from "../../../loop/policy.ts";
import type { Project } from "../../../store/project.ts";
import type { Caller } from "../../../workers/order.ts";
import { rankingInput } from "../../kkachi/inputs.ts";
import { flag, notForWorkers, option } from "../../operation.ts";

export const policyInput = {
  mode: option(v.string(), `${MODE_HELP}, or a file's name in .keiyaku/modes`),
  modeFile: rankingInput.modeFile,
  modeDir: rankingInput.modeDir,
  weightsFile: rankingInput.weightsFile,
  testsFailing: flag("Give fixes their bonus, even though no project check is red"),
};

export function debtPolicy(project: Project, cwd: string, options: PolicyOptions, caller: Caller | undefined): Policy {
  // A supervisor would open the path with its own rights, not its worker's.
  if (caller && (options.modeFile ?? options.modeDir ?? options.weightsFile) !== undefined) {
    throw notForWorkers("A worker can rank debts by --mode, but not by a file that it names.");
  }
  return resolvePolicy(cwd, options, join(project.root, ".keiyaku", "modes"));
}
