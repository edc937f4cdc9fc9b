import { slashCommands } from "./commands.ts";
import { type Host, mcpEntry, runHost, type Site } from "./host.ts";
import { skillFiles } from "./skills.ts";
import { stubHead } from "./stub.ts";

async function manage(site: Site, verb: string, harmless?: RegExp): Promise<void> {
  await runHost(site, ["pi", verb, site.folder, ...(site.scope === "project" ? ["--local"] : [])], harmless);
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
