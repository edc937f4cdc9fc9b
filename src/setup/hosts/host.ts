import type { Context } from "../../core/context.ts";
import { Refusal } from "../../core/refusal.ts";
import { ownArgv, ownCommand } from "../../system/launchers.ts";
import { capture, describeExit, succeeded } from "../../system/process.ts";

export type Scope = "project" | "global";

/** Contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | object>;

/** One installation. `cwd` is the project's root. */
export interface Site extends Context {
  scope: Scope;
  /** KEIYAKU_HOME/plugins/HOST, which every installation in this host shares. */
  folder: string;
  /** No other project or scope uses the folder. */
  alone: boolean;
}

/** An agent program that takes a plugin. Its name in the table is also its name on PATH. */
export interface Host {
  title: string;
  /** The first is the default. */
  scopes: [Scope, ...Scope[]];
  /** The whole plugin folder, which is written anew before each `install`. */
  files(site: Site): Files;
  /** Can be repeated, and upgrades in place. May give notes for the user. */
  install(site: Site): Promise<string[]> | Promise<void>;
  /** Runs while the folder is still there, and only after an `install`, though perhaps one that failed. */
  uninstall(site: Site): Promise<void>;
}

/** Runs a host's own installer and gives what it printed. A failure whose output matches `harmless` is passed over. */
export async function runHost(site: Site, argv: string[], harmless?: RegExp): Promise<string> {
  site.signal.throwIfAborted();
  // Some hosts trust PWD over the real folder.
  const { exit, stdout, stderr } = await capture(argv, { cwd: site.cwd, env: { ...site.env, PWD: site.cwd } });
  const said = `${stdout}${stderr}`.trim();
  if (succeeded(exit) || harmless?.test(said)) return stdout.toString();
  throw new Refusal("host-failed", `${argv.join(" ")} failed (${describeExit(exit)}).\n${said.slice(-2000)}`.trim());
}

export function mcpEntry(): { command: string; args: string[] } {
  const [command = "", ...args] = ownArgv("keiyaku", "mcp");
  return { command, args };
}

/** The hooks.json that Claude Code, Codex and Gemini CLI share. `more` adds fields to each hook. */
export function hooksFile(host: string, events: string[], more: object = {}): object {
  const hooks = [{ type: "command", command: ownCommand("hook", host), ...more }];
  return { hooks: Object.fromEntries(events.map((event) => [event, [{ hooks }]])) };
}
