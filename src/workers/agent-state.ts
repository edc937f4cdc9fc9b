// What each agent keeps under HOME. It may write its sessions and login there, but nothing that a later run obeys.
import { renameSync } from "node:fs";
import { basename, join } from "node:path";
import type { Env } from "../core/context.ts";
import { randomHex } from "../core/ids.ts";
import { ifPresent, namesIn } from "../system/files.ts";
import { ensured, rules } from "../system/sandbox-paths.ts";
import type { Rule } from "../system/sandbox-policy.ts";

interface State {
  /** Writable as a whole, since logins are replaced by renaming and locked by files beside them. */
  folder: string;
  /** Entries that stay read-only, folders ending in a slash. A missing one is made empty, or it could be planted. */
  fixed?: string;
  /** Folders of code that the agent writes and then runs, of which each program gets an empty one. */
  private?: string;
}

const AGENTS: Record<string, (env: Env, home: string) => State[]> = {
  claude: (env, home) => [
    {
      folder: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
      fixed: `settings.json settings.local.json CLAUDE.md hooks/ plugins/ commands/ agents/ skills/ rules/ output-styles/
        ${env.CLAUDE_CONFIG_DIR ? ".claude.json" : ""}`,
      private: "shell-snapshots session-env ide",
    },
  ],
  codex: (env, home) => [
    {
      folder: env.CODEX_HOME || join(home, ".codex"),
      fixed: "config.toml .env hooks.json AGENTS.md AGENTS.override.md rules/ prompts/ skills/ plugins/ agents/",
      private: "shell_snapshots tmp",
    },
  ],
  gemini: (env, home) => [
    {
      folder: join(env.GEMINI_CLI_HOME || home, ".gemini"),
      fixed: "settings.json trustedFolders.json GEMINI.md extensions/ commands/ policies/ skills/ agents/ hooks/",
    },
  ],
  opencode: (env, home) => [
    { folder: join(env.XDG_DATA_HOME || join(home, ".local/share"), "opencode"), private: "bin" },
    { folder: join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode") },
    { folder: join(env.XDG_CACHE_HOME || join(home, ".cache"), "opencode"), private: "." },
    { folder: join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"), fixed: "./ .gitignore" },
  ],
  pi: (env, home) => [
    {
      folder: env.PI_CODING_AGENT_DIR || join(home, ".pi/agent"),
      fixed: "settings.json models.json mcp.json trust.json AGENTS.md extensions/ skills/ prompts/ bin/ npm/ git/",
    },
  ],
};

/** Fixed where they exist: scripts that settings name, installed copies, and files whose empty form means something. */
const ALSO_FIXED = /\.(sh|[cm]?js|ts|py|md|toml|env)$|^(bin|scripts|local|packages|\.config\.json|mcp\.json)$/;

function placeholder(name: string): string | undefined {
  if (name === "models.json") return '{ "providers": {} }\n';
  if (name === ".gitignore") return "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n";
  return name.endsWith("/") ? undefined : name.endsWith(".json") ? "{}\n" : "";
}

/** The folders of the agent that a provider or its command line names. */
function statesOf(words: string[], env: Env, home: string): State[] {
  const names = words.map((word) => basename(word).replace(/(-code|-cli|-agent)?(-acp)?(@.*|\.[cm]?js)?$/, ""));
  const agent = names.find((name) => Object.hasOwn(AGENTS, name));
  return (agent && AGENTS[agent]?.(env, home)) || [];
}

/**
 * Some instruction files cannot be held by an empty one, which would replace the agent's own prompt. Call this before
 * the agent starts; the result renames those that have appeared since, and says so.
 */
export function watchInstructions(words: string[], env: Env, home: string): () => string[] {
  const list = (): string[] =>
    statesOf(words, env, home).flatMap(({ folder }) =>
      namesIn(folder).flatMap((name) =>
        /^((APPEND_)?SYSTEM|AGENTS(\.override)?|CLAUDE)\.md$/i.test(name) ? join(folder, name) : [],
      ),
    );
  const before = new Set(list());
  return () =>
    list()
      .filter((path) => !before.has(path))
      .map((path) => {
        const aside = `${path}.set-aside-${randomHex(4)}`;
        ifPresent(() => renameSync(path, aside));
        return `${path} appeared during the call, and is now ${aside}.`;
      });
}

export function agentRules(words: string[], env: Env, home: string): Rule[] {
  const states = statesOf(words, env, home);
  if (states.length === 0) return [];
  const clouds = [
    env.CLAUDE_CODE_USE_BEDROCK && join(home, ".aws"),
    (env.CLAUDE_CODE_USE_VERTEX || env.GOOGLE_GENAI_USE_VERTEXAI) && join(home, ".config/gcloud"),
  ];
  return [...rules("read", clouds), ...states.flatMap(stateRules)];
}

function stateRules({ folder, ...state }: State): Rule[] {
  const made = (names = "", content: (name: string) => string | undefined): string[] =>
    (names.match(/\S+/g) ?? []).map((name) => ensured(join(folder, name), content(name)));
  const found = namesIn(ensured(folder)).filter((name) => ALSO_FIXED.test(name) && state.private !== ".");
  return [
    ...rules("write", [folder]),
    ...rules("read", [...made(state.fixed, placeholder), ...found.map((name) => join(folder, name))]),
    ...rules(
      "private",
      made(state.private, () => undefined),
    ),
  ];
}
