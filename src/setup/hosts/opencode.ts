import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { ifPresent, isInside, remove, writeAtomic } from "../../system/files.ts";
import { ownArgv } from "../../system/launchers.ts";
import { slashCommands } from "./commands.ts";
import type { Host, Site } from "./host.ts";
import { findList, withEntry, withoutEntry } from "./json-list.ts";
import { launchNote, skillBody, skillFiles } from "./skills.ts";
import { stubHead } from "./stub.ts";

const NEW_FILE = `{\n  "$schema": "https://opencode.ai/config.json"\n}\n`;

function configFolder({ scope, cwd, env }: Site): string {
  return scope === "project" ? cwd : join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "opencode");
}

/** The one that OpenCode lets win comes first. Links are followed, so that they stay links. */
function configFiles(site: Site): { path: string; text: string }[] {
  return ["opencode.jsonc", "opencode.json", ...(site.scope === "global" ? ["config.json"] : [])].flatMap((name) => {
    const path = ifPresent(() => realpathSync(join(configFolder(site), name)));
    const text = path && readFileSync(path, "utf8");
    return path ? { path, text: text?.trim() ? text : NEW_FILE } : [];
  });
}

/** A project's file is often committed, so it should not name one user's home. */
function entryOf({ folder, env: { HOME } }: Site): string {
  return HOME && isInside(folder, HOME) ? `{env:HOME}/${relative(HOME, folder)}` : folder;
}

function additions({ folder }: Site): object {
  // OpenCode would run any !`…` in the user's words. This placeholder takes none of them, and the plugin adds them.
  const commands = slashCommands("opencode", "$999999");
  return {
    mcp: { keiyaku: { type: "local", command: ownArgv("keiyaku", "mcp") } },
    command: Object.fromEntries(
      commands.map(({ name, description, prompt }) => [`kkachi-${name}`, { description, template: prompt }]),
    ),
    skills: join(folder, "skills"),
    rules: join(folder, "rules", "kkachi.md"),
  };
}

export default {
  title: "OpenCode",
  scopes: ["project", "global"],
  files: (site) => ({
    "package.json": { name: "keiyaku", version: VERSION, type: "module", main: "index.js" },
    "index.js": `${stubHead("opencode")}const additions = ${JSON.stringify(additions(site), null, 2)};

export default async (host) => bundle.plugin(node, additions, host);
`,
    "rules/kkachi.md": `These rules hold only while you work on Kkachi's tasks.\n\n${skillBody("kkachi")}\n\n${launchNote("kkachi")}\n`,
    ...skillFiles("skills"),
  }),
  // `opencode plugin` has no counterpart that removes one, so both directions edit the file.
  async install(site) {
    const files = configFiles(site);
    // A list in a second file would hide the user's own.
    const { path, text } = files.find((file) => findList(file.text, "plugin", file.path).list) ??
      files[0] ?? { path: join(configFolder(site), "opencode.json"), text: NEW_FILE };
    writeAtomic(path, withEntry(text, "plugin", entryOf(site), path));
  },
  async uninstall(site) {
    for (const { path, text } of configFiles(site).filter((file) => file.text.includes(entryOf(site)))) {
      const rest = withoutEntry(text, "plugin", entryOf(site), path);
      if (rest === NEW_FILE && path === join(realpathSync(configFolder(site)), "opencode.json")) remove(path);
      else writeAtomic(path, rest);
    }
  },
} satisfies Host;
