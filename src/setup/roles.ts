import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Settings } from "../core/settings.ts";
import type { Project } from "../store/project.ts";
import { writeAtomic } from "../system/files.ts";

/** Agent programs that `init` looks for, in order of preference. Each is also a provider's name. */
export const AGENTS = ["claude", "codex", "gemini", "opencode", "pi"];

/** Front matter for a cheap and a strong worker. Only names that outlast a model's release are used. */
const TIERS: Record<string, Record<"cheap" | "strong", string>> = {
  claude: { cheap: "model: sonnet", strong: "model: opus" },
  codex: { cheap: "effort: medium", strong: "effort: high" },
};

const WORK =
  "Make the smallest change that meets the contract, in the style of the code around it. Run the checks before you finish. If the contract cannot be met as written, say why instead of working around it.";

const ROLES = [
  {
    name: "worker",
    key: "workers",
    head: "description: Does the work of a contract",
    prompt: WORK,
  },
  {
    name: "strong",
    key: "workers",
    head: "description: Takes over when the cheaper worker fails",
    prompt: WORK,
  },
  {
    name: "reviewer",
    key: "reviewer",
    head: "description: Reviews a delivery against its contract\nreadonly: true",
    prompt:
      "Judge the diff, not what its author says of it. Look for criteria left unmet, code that special-cases a test, and tests that were weakened. Approve only what you would merge yourself.",
  },
  {
    name: "planner",
    key: "planner",
    head: "description: Drafts the terms of a contract\nreadonly: true",
    prompt:
      "Read the code before you draft. Choose the narrowest Region in which the work can be done well, and checks that fail now and pass only once it is done.",
  },
] as const;

/** Writes a worker file for each role that the settings leave open, unless the user has one of that name. */
export function fillRoles(
  project: Project,
  agent: string,
  chosen: Settings["run"],
): { run: Record<string, string | string[]>; files: string[] } {
  const tiers = TIERS[agent];
  const has = (name: string): boolean =>
    [join(project.root, ".keiyaku"), project.home].some((folder) => existsSync(join(folder, "akumas", `${name}.md`)));
  // Ours may be no stronger than a worker of the user's own.
  const open = ROLES.filter(({ key, name }) => !chosen?.[key] && (name !== "strong" || (tiers && !has("worker"))));
  const files: string[] = [];
  for (const { name, head, prompt } of open) {
    const file = join(project.root, ".keiyaku", "akumas", `${name}.md`);
    if (has(name)) continue;
    const tier = tiers ? `${tiers[name === "worker" ? "cheap" : "strong"]}\n` : "";
    writeAtomic(file, `---\nprovider: ${agent}\n${tier}${head}\n---\n${prompt}\n`);
    files.push(relative(project.root, file));
  }
  const workers = open.filter(({ key }) => key === "workers").map(({ name }) => name);
  return { run: Object.fromEntries(open.map(({ key, name }) => [key, key === "workers" ? workers : name])), files };
}
