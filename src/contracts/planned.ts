import type { Terms } from "../core/contract.ts";
import type { Project } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import { findSandbox } from "../system/sandbox.ts";

/** A script that no person wrote runs only in a sandbox. */
export async function mayRunPlanned(project: Project): Promise<boolean> {
  return readSettings(project).sandbox?.mode !== "off" && (await findSandbox(project)) !== undefined;
}

export function announceDropped(project: Project, name: string): void {
  const message = `The planner's checks for ${name} are dropped, as there is no sandbox to run them in.`;
  project.progress({ event: "unconfined", message });
}

/** A debt may be bound on another machine than the one where its checks were drafted. */
export async function runnableTerms(project: Project, terms: Terms, planned: string[]): Promise<Terms> {
  const checks = terms.checks.filter(({ id }) => !planned.includes(id));
  if (checks.length === terms.checks.length || (await mayRunPlanned(project))) return terms;
  announceDropped(project, `"${terms.title}"`);
  return { ...terms, checks };
}
