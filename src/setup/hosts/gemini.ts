import { slashCommands } from "./commands.ts";
import { type Host, hooksFile, mcpEntry, runHost, type Site } from "./host.ts";
import { skillFiles } from "./skills.ts";

/** A stop hook may run every `verify`, and a tool may wait for a worker. Both have limits of their own. */
const TIMEOUT_MS = 3_600_000;

function extensions(site: Site, words: string[], harmless?: RegExp): Promise<string> {
  // Trust lasts for this command only, and is kept from the project, whose own settings would otherwise load.
  const env = { ...site.env, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  return runHost({ ...site, cwd: site.env.HOME ?? site.folder, env }, ["gemini", "extensions", ...words], harmless);
}

async function uninstall(site: Site): Promise<void> {
  await extensions(site, ["uninstall", "keiyaku"], /not found/i);
}

export default {
  title: "Gemini CLI",
  scopes: ["global"],
  files: () => ({
    "gemini-extension.json": {
      name: "keiyaku",
      version: VERSION,
      mcpServers: { keiyaku: { ...mcpEntry(), timeout: TIMEOUT_MS } },
    },
    "hooks/hooks.json": hooksFile("gemini", ["BeforeAgent", "AfterAgent"], { name: "kkachi", timeout: TIMEOUT_MS }),
    ...Object.fromEntries(
      slashCommands("gemini", "{{args}}").map(({ name, description, prompt }) => [
        `commands/kkachi/${name}.toml`,
        // A JSON string is also a TOML string.
        `description = ${JSON.stringify(description)}\nprompt = ${JSON.stringify(prompt)}\n`,
      ]),
    ),
    ...skillFiles("skills"),
  }),
  async install(site) {
    // Gemini refuses to install over an extension, and updates one only when its version has changed.
    await uninstall(site);
    await extensions(site, ["install", site.folder, "--consent"]);
  },
  uninstall,
} satisfies Host;
