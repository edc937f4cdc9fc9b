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
    "kkachi/hooks/hooks.json": hooksFile("claude", ["Stop"]),
    ...skillFiles("keiyaku/skills", ["keiyaku"]),
    ...skillFiles("kkachi/skills", ["kkachi"]),
  }),
  async install(site) {
    await plugin(site, ["marketplace", "add", site.folder]);
    for (const name of Object.keys(PLUGINS)) await plugin(site, ["install", `${name}@keiyaku`]);
  },
  async uninstall(site) {
    for (const name of Object.keys(PLUGINS)) await plugin(site, ["uninstall", `${name}@keiyaku`], ABSENT);
    await plugin(site, ["marketplace", "remove", "keiyaku"], ABSENT);
  },
} satisfies Host;
