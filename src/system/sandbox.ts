import { join } from "node:path";
import type { Env } from "../core/context.ts";
import { readText, writeAtomic } from "./files.ts";
import { capture, describeExit, type Launch, succeeded } from "./process.ts";
import { findProgram, whyUnrunnable } from "./programs.ts";
import { BUBBLEWRAP_BASE, bubblewrapOptions, type Policy, seatbeltProfile } from "./sandbox-policy.ts";

export interface SandboxStatus {
  kind: "bubblewrap" | "seatbelt" | "none";
  available: boolean;
  /** Why it is not available. */
  reason: string | null;
  remedy: string | null;
}

const KIND = process.platform === "linux" ? "bubblewrap" : process.platform === "darwin" ? "seatbelt" : "none";

const TURN_OFF = 'set "sandbox": { "mode": "off" } in .keiyaku/settings.json to run unconfined';

/** How long a failed probe is believed, where going without a sandbox is allowed. */
const RETRY_MS = 10 * 60_000;

function programIn(env: Env): string | undefined {
  if (KIND === "none") return undefined;
  return KIND === "seatbelt" ? "/usr/bin/sandbox-exec" : findProgram(env, "bwrap");
}

/** Starts a sandbox to find out, since containers and security modules often forbid an installed one. */
export async function sandboxStatus({ env }: { env: Env }): Promise<SandboxStatus> {
  const lacking = (reason: string, remedy: string): SandboxStatus => {
    return { kind: KIND, available: false, reason, remedy: `${remedy}, or ${TURN_OFF}.` };
  };
  if (KIND === "none") return lacking("this system has no sandbox that Keiyaku can use", "Use WSL 2");
  const program = programIn(env);
  if (!program) return lacking("bwrap was not found", "Install bubblewrap (apt install bubblewrap)");
  const options = KIND === "seatbelt" ? ["-p", seatbeltProfile([])] : BUBBLEWRAP_BASE;
  const { exit, stderr } = await capture([program, ...options, "/bin/sh", "-c", ":"], { cwd: "/", env });
  if (succeeded(exit)) return { kind: KIND, available: true, reason: null, remedy: null };
  return lacking(
    stderr.trim() || `${program}: ${describeExit(exit)}`,
    KIND === "seatbelt"
      ? "Run Keiyaku outside any other sandbox"
      : "Let bwrap create user namespaces (an AppArmor profile on Ubuntu, security options in a container)",
  );
}

/**
 * The sandbox's program, or undefined where there is none. `home` remembers one that has worked, so it is never
 * probed again, and if it breaks programs fail to start instead of running unconfined.
 */
export async function findSandbox(place: { env: Env; home: string }, insist = false): Promise<string | undefined> {
  const memory = join(place.home, "sandbox");
  const [verdict, known, at] = readText(memory)?.split("\n") ?? [];
  const program = programIn(place.env);
  if (verdict === "works") return program ?? known;
  if (!program || (!insist && known === program && Date.now() - Number(at) < RETRY_MS)) return undefined;
  const { available } = await sandboxStatus(place);
  writeAtomic(memory, [available ? "works" : "fails", program, Date.now()].join("\n"));
  return available ? program : undefined;
}

/** Keys are hidden, so nothing can be signed, and the rest would write to the shared repository after a commit. */
const GIT_OFF = ["commit.gpgsign", "tag.gpgsign", "maintenance.auto", "rerere.enabled"];

/** The command line and variables that run `argv` under a policy. */
export function confine(program: string, policy: Policy, argv: string[], place: { cwd: string; env: Env }): Launch {
  const env: Env = { ...place.env };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const key of GIT_OFF) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = "false";
  }
  env.GIT_CONFIG_COUNT = String(count);
  if (KIND === "seatbelt") return { argv: [program, "-p", seatbeltProfile(policy), ...argv], env };
  const options = [...bubblewrapOptions(policy), "--chdir", place.cwd, "--json-status-fd", "3"];
  const [name = ""] = argv;
  const unstarted = (): string =>
    whyUnrunnable(env, name, place.cwd) ?? `the sandbox could not start ${name} (see keiyaku doctor)`;
  return { argv: [program, ...options, "--", ...argv], env, unstarted };
}

const REFUSED = KIND === "seatbelt" ? /operation not permitted|\bEPERM\b/i : /read-only file system|\bEROFS\b/i;

/** What to tell the user when a confined program's output shows that it met the sandbox. */
export function sandboxAdvice(output: string): string | undefined {
  const setting = '"sandbox": { "write": [...] } in .keiyaku/settings.json';
  const socket = /\/[\w./-]*(docker|podman)\.sock/.exec(output)?.[0].replace(/^\/+/, "/");
  if (socket) return `The sandbox hides ${socket}, which is a way out of it. To allow it, add it to ${setting}.`;
  return REFUSED.test(output) ? `The sandbox blocked a write. To allow it, add the path to ${setting}.` : undefined;
}
