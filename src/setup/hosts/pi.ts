import { Refusal } from "../../core/refusal.ts";
import { slashCommands } from "./commands.ts";
import { type Host, mcpEntry, runHost, type Site } from "./host.ts";
import { skillFiles } from "./skills.ts";
import { stubHead } from "./stub.ts";

async function manage(site: Site, verb: string, harmless?: RegExp): Promise<void> {
  try {
    await runHost(site, ["pi", verb, site.folder, ...(site.scope === "project" ? ["--local"] : [])], harmless);
  } catch (error) {
    // Trust lets Pi run the project's code, so it is the user's to give.
    if (!/not trusted/.test(String(error))) throw error;
    throw new Refusal("host-failed", "Pi does not trust this project. Run /trust in Pi here, then try again.");
  }
}

export default {
  title: "Pi",
  scopes: ["global", "project"],
  files: () => ({
    "package.json": {
      name: "keiyaku",
      version: VERSION,
      peerDependencies: { "@earendil-works/pi-tui": "*" },
      pi: { extensions: ["./keiyaku.ts"], skills: ["./skills"], prompts: ["./prompts"] },
    },
    "keiyaku.ts": `import * as tui from "@earendil-works/pi-tui";
${stubHead("pi")}
export default (pi) => bundle.extension(pi, { node, mcp: ${JSON.stringify(mcpEntry())}, widths: tui });
`,
    ...Object.fromEntries(
      slashCommands("pi", "$ARGUMENTS").map(({ name, description, prompt }) => [
        `prompts/kkachi-${name}.md`,
        `---\ndescription: ${JSON.stringify(description)}\n---\n${prompt}`,
      ]),
    ),
    ...skillFiles("skills"),
  }),
  install: (site) => manage(site, "install"),
  uninstall: (site) => manage(site, "remove", /no matching package/i),
} satisfies Host;
