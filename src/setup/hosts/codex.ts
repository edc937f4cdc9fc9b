import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { text } from "node:stream/consumers";
import { Refusal } from "../../core/refusal.ts";
import { startJob } from "../../system/process.ts";
import type { Message } from "../../workers/providers/codex-messages.ts";
import { openExchange } from "../../workers/providers/exchange.ts";
import { slashCommands } from "./commands.ts";
import { type Host, hooksFile, mcpEntry, runHost, type Site } from "./host.ts";
import { skillFiles } from "./skills.ts";

const PLUGIN = "keiyaku@keiyaku";
const EVENTS = ["UserPromptSubmit", "Stop"];
const ABSENT = /not found|not installed|not configured/i;
/** A stop hook may run every `verify`, and a tool may wait for a worker. Both have limits of their own. */
const TIMEOUT_SECONDS = 3600;
const ANSWER_MS = 60_000;
/** Codex hands a tool server only the variables that it names. */
const VARIABLES = ["HOME", "WORKER", "PROJECT", "CONTRACT", "RELAY", "READONLY"].map((name) => `KEIYAKU_${name}`);

type Ask = <Result>(method: string, params: object) => Promise<Result>;
interface Hook {
  key: string;
  currentHash: string;
  pluginId?: string;
}

/** Only the app-server knows how Codex stores the trust of a hook. */
async function withServer(site: Site, work: (ask: Ask) => Promise<unknown>): Promise<void> {
  const { child, ended, stop } = startJob(["codex", "app-server"], { ...site, stdio: "pipe" });
  const { stdin, stdout, stderr } = child as ChildProcessWithoutNullStreams;
  const said = text(stderr).catch(() => "");
  const timer = setTimeout(stop, ANSWER_MS);
  const exchange = openExchange<Message>(
    { stdin, stdout, stderr, stop, ended: ended.then(async (exit) => ({ exit, stderr: (await said).slice(-2000) })) },
    ({ id, method, result, error }) =>
      method ? undefined : { id, result, fault: error ? { kind: "crash", message: error.message } : null },
  );
  const ask: Ask = (method, params) => exchange.ask({ method, params });
  try {
    await ask("initialize", { clientInfo: { name: "keiyaku", version: VERSION } });
    exchange.send({ method: "initialized" });
    await work(ask);
  } catch (error) {
    throw new Refusal("host-failed", `Codex could not change its trust in the hooks: ${(error as Error).message}`);
  } finally {
    clearTimeout(timer);
    await exchange.close();
  }
}

function trust(site: Site): Promise<void> {
  return withServer(site, async (ask) => {
    const { data } = await ask<{ data: { hooks: Hook[] }[] }>("hooks/list", { cwds: [site.folder] });
    const ours = data.flatMap(({ hooks }) => hooks).filter(({ pluginId }) => pluginId === PLUGIN);
    if (ours.length === 0) throw new Error("it lists none. Are plugins or hooks off under [features] in config.toml?");
    const value = Object.fromEntries(ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await ask("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
  });
}

/** Reads the keys from the configuration, as a plugin that is switched off lists no hooks. */
function distrust(site: Site): Promise<void> {
  return withServer(site, async (ask) => {
    const { config } = await ask<{ config: { hooks?: { state?: object } } }>("config/read", {});
    const keys = Object.keys(config.hooks?.state ?? {});
    const ours = keys.filter((key) => key.startsWith(`${PLUGIN}:`));
    const paths =
      ours.length === keys.length ? ["hooks.state"] : ours.map((key) => `hooks.state.${JSON.stringify(key)}`);
    const edits = paths.map((keyPath) => ({ keyPath, mergeStrategy: "replace", value: null }));
    if (ours.length > 0) await ask("config/batchWrite", { edits });
  });
}

export default {
  title: "Codex",
  scopes: ["global"],
  files: () => ({
    ".agents/plugins/marketplace.json": {
      name: "keiyaku",
      plugins: [{ name: "keiyaku", source: { source: "local", path: "./keiyaku" } }],
    },
    "keiyaku/.codex-plugin/plugin.json": {
      name: "keiyaku",
      version: VERSION,
      skills: "./skills/",
      mcpServers: "./.mcp.json",
    },
    "keiyaku/.mcp.json": {
      mcpServers: { keiyaku: { ...mcpEntry(), env_vars: VARIABLES, tool_timeout_sec: TIMEOUT_SECONDS } },
    },
    "keiyaku/hooks/hooks.json": hooksFile("codex", EVENTS, { timeout: TIMEOUT_SECONDS }),
    ...skillFiles("keiyaku/skills"),
    // A plugin has no slash commands here. Skills that only the user can call take their place.
    ...Object.fromEntries(
      slashCommands("codex", "(the rest of the user's message)").flatMap(({ name, description, prompt }) => [
        [
          `keiyaku/skills/kkachi-${name}/SKILL.md`,
          `---\nname: kkachi-${name}\ndescription: ${JSON.stringify(description)}\n---\n${prompt}`,
        ],
        [`keiyaku/skills/kkachi-${name}/agents/openai.yaml`, "policy:\n  allow_implicit_invocation: false\n"],
      ]),
    ),
  }),
  async install(site) {
    await runHost(site, ["codex", "plugin", "marketplace", "add", site.folder]);
    await runHost(site, ["codex", "plugin", "add", PLUGIN]);
    await trust(site);
    return [
      `Codex now trusts the plugin's ${EVENTS.join(" and ")} hooks, since you ran install. Uninstall takes that back.`,
    ];
  },
  async uninstall(site) {
    await distrust(site);
    await runHost(site, ["codex", "plugin", "remove", PLUGIN], ABSENT);
    await runHost(site, ["codex", "plugin", "marketplace", "remove", "keiyaku"], ABSENT);
  },
} satisfies Host;
