import { existsSync } from "node:fs";
import { whyUnbindable } from "../contracts/debt-terms.ts";
import type { Settings } from "../core/settings.ts";
import { examine } from "../debts/doctor.ts";
import { readLedger } from "../debts/ledger.ts";
import type { Project } from "../store/project.ts";
import { readSettings, readSettingsFile, settingsFiles } from "../store/settings.ts";
import { findProgram } from "../system/programs.ts";
import { findWorker, workerFiles } from "../workers/definition.ts";
import { asProblem, fine, note, type Observation, problem } from "./findings.ts";
import { AGENTS } from "./roles.ts";

export function settingsIfValid(project: Project): Settings | undefined {
  try {
    return readSettings(project);
  } catch {
    return undefined;
  }
}

export function examineSettings(project: Project): Observation[] {
  const paths = [...new Set(Object.values(settingsFiles(project)))].filter((path) => existsSync(path));
  if (paths.length === 0) return [note("There are none, so no project check gates a landing.", "keiyaku init")];
  return paths.map((path) => {
    try {
      readSettingsFile(path);
      return fine(path);
    } catch (error) {
      return asProblem(error);
    }
  });
}

/** Why a worker cannot start, if so. A teammate's worker that `run` does not use may lack its program here. */
async function examineWorker(project: Project, name: string, used: boolean): Promise<Observation | undefined> {
  const { provider, command, config } = await findWorker(project, name);
  if (provider === "paseo") {
    try {
      (await import("../workers/providers/paseo-agent.ts")).readConfig(config);
    } catch (error) {
      return problem(`${name}: ${(error as Error).message}`, "Correct its entry under providers in settings.json.");
    }
  }
  const program = command?.[0] ?? (AGENTS.includes(provider) ? provider : undefined);
  if (!program || (program.includes("/") ? existsSync(program) : findProgram(project.env, program))) return undefined;
  return (used ? problem : note)(
    `${name} needs ${program}, which was not found.`,
    "Install it, or edit the worker file.",
  );
}

export async function examineWorkers(project: Project): Promise<Observation[]> {
  const settings = settingsIfValid(project);
  if (!settings) return [note("They cannot be read while the settings are broken.", "Repair the settings first.")];
  const { workers = [], reviewer = [], planner = [] } = settings.run ?? {};
  const used = [workers, reviewer, planner].flat();
  const names = [...new Set([...workerFiles(project).map(({ name }) => name), ...used])];
  if (names.length === 0)
    return [note("There is no worker file.", "With an agent on PATH: keiyaku init. Or write .keiyaku/akumas/NAME.md")];
  const found = await Promise.all(
    names.map((name) => examineWorker(project, name, used.includes(name)).catch(asProblem)),
  );
  const sound = names.filter((_, at) => !found[at]);
  return [...(sound.length > 0 ? [fine(sound.join(", "))] : []), ...found.filter((one) => one !== undefined)];
}

export async function examineLedger(project: Project): Promise<Observation[]> {
  const ledger = await readLedger(project);
  const [first, ...rest] = await examine(project, ledger, whyUnbindable);
  if (!first) return [fine(`${ledger.files.size} ${ledger.files.size === 1 ? "debt" : "debts"}`)];
  return [problem(`${first.message}${rest.length > 0 ? ` (and ${rest.length} more)` : ""}`, "keiyaku debt doctor")];
}
