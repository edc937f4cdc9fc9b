import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { userHome } from "../../store/project.ts";
import { readJson, remove, removeIfEmpty, writeAtomic } from "../../system/files.ts";
import { slashCommands } from "./commands.ts";
import { type Host, hooksFile, mcpEntry, runHost, type Site } from "./host.ts";
import { skillFiles } from "./skills.ts";

// A command is named after its plugin, so /kkachi:loop needs a plugin of its own.
const PLUGINS = {
  keiyaku: "Hand a backlog to coding agents and land only what is proven",
  kkachi: "Work through ranked tasks one at a time",
};
const ABSENT = /not found|not installed|not declared/i;

function plugin(site: Site, words: string[], harmless?: RegExp): Promise<string> {
  // Claude's own project scope is committed, and the plugin names paths of this machine.
  const scope = site.scope === "global" ? "user" : "local";
  return runHost(site, ["claude", "plugin", ...words, "--scope", scope], harmless);
}

/** Takes out what Claude's installer leaves: empty tables, and the marketplace if others still use it. */
function tidySettings(path: string): void {
  const settings = readJson(path) as Record<string, Record<string, unknown> | undefined> | undefined;
  if (!settings) return;
  delete settings.extraKnownMarketplaces?.keiyaku;
  for (const name of Object.keys(PLUGINS)) delete settings.enabledPlugins?.[`${name}@keiyaku`];
  for (const table of ["enabledPlugins", "extraKnownMarketplaces"]) {
    if (Object.keys(settings[table] ?? {}).length === 0) delete settings[table];
  }
  if (Object.keys(settings).length > 0 || lstatSync(path).isSymbolicLink()) {
    writeAtomic(realpathSync(path), `${JSON.stringify(settings, null, 2)}\n`);
  } else {
    remove(path);
    removeIfEmpty(dirname(path));
  }
}

export default {
  title: "Claude Code",
  scopes: ["global", "project"],
  files: () => ({
    ".claude-plugin/marketplace.json": {
      name: "keiyaku",
      owner: { name: "Keiyaku" },
      plugins: Object.keys(PLUGINS).map((name) => ({ name, source: `./${name}` })),
    },
    ...Object.fromEntries([
      ...Object.entries(PLUGINS).map(([name, description]) => [
        `${name}/.claude-plugin/plugin.json`,
        { name, description, version: VERSION },
      ]),
      ...slashCommands("claude", "$ARGUMENTS").map(({ name, description, prompt }) => [
        `kkachi/commands/${name}.md`,
        `---\ndescription: ${JSON.stringify(description)}\ndisable-model-invocation: true\n---\n${prompt}`,
      ]),
    ]),
    "keiyaku/.mcp.json": { mcpServers: { keiyaku: mcpEntry() } },
    "kkachi/hooks/hooks.json": hooksFile("claude", ["Stop", "UserPromptSubmit"]),
    ...skillFiles("keiyaku/skills", ["keiyaku"]),
    ...skillFiles("kkachi/skills", ["kkachi"]),
  }),
  async install(site) {
    await plugin(site, ["marketplace", "add", site.folder]);
    for (const name of Object.keys(PLUGINS)) await plugin(site, ["install", `${name}@keiyaku`]);
  },
  async uninstall(site) {
    for (const name of Object.keys(PLUGINS)) await plugin(site, ["uninstall", `${name}@keiyaku`], ABSENT);
    const config = resolve(site.cwd, site.env.CLAUDE_CONFIG_DIR || join(userHome(site), ".claude"));
    // Removing the marketplace from one project would uninstall its plugins from every other.
    if (site.alone) {
      await plugin(site, ["marketplace", "remove", "keiyaku"], ABSENT);
      for (const name of Object.keys(PLUGINS)) remove(join(config, "plugins/cache/keiyaku", name));
      removeIfEmpty(join(config, "plugins/cache/keiyaku"));
    }
    tidySettings(
      site.scope === "global" ? join(config, "settings.json") : join(site.cwd, ".claude/settings.local.json"),
    );
  },
} satisfies Host;
