import type { Call } from "../core/call.ts";
import { Refusal } from "../core/refusal.ts";
import { packHistory } from "../git/packs.ts";
import { type Project, repository, userHome } from "../store/project.ts";
import { policyFor } from "../store/sandbox.ts";
import { readSettings } from "../store/settings.ts";
import { readTail } from "../system/files.ts";
import { findSandbox, sandboxAdvice, sandboxStatus } from "../system/sandbox.ts";
import type { Policy } from "../system/sandbox-policy.ts";
import type { WorkerDefinition } from "./provider.ts";

/** How a call's programs are held. It travels to the supervisor as JSON. */
export interface Confinement {
  /** They run in our sandbox. */
  confined: boolean;
  /** They are confined, or the user turned the sandbox off. */
  unattended: boolean;
  sandbox?: { program: string; policy: Policy; provider: string; home: string };
}

/** A command is the user's own words, Codex has a sandbox of its own, and Paseo's daemon has its own permissions. */
const RUN_EITHER_WAY = ["command", "codex", "paseo"];

export async function confinementFor(
  project: Project,
  call: { worker: WorkerDefinition; readonly: boolean; cwd: string },
): Promise<Confinement> {
  const { name, provider } = call.worker;
  const settings = readSettings(project).sandbox;
  const loose = (unattended: boolean): Confinement => {
    const message = `No sandbox holds ${name}${call.readonly ? ", so it is only asked to be read-only" : ""}.`;
    if (provider !== "paseo" && (unattended ? call.readonly : provider === "command")) {
      project.progress({ event: "unconfined", message });
    }
    return { confined: false, unattended };
  };
  if (settings?.mode === "off") return loose(true);
  if (provider === "paseo") return loose(false);
  const needed = !RUN_EITHER_WAY.includes(provider);
  const program = await findSandbox(project, needed);
  if (!program && !needed) return loose(false);
  if (!program) {
    const { reason, remedy } = await sandboxStatus(project);
    throw new Refusal("no-sandbox", `${name} works unattended, which needs a sandbox, but ${reason}.`, {
      hint: remedy ?? "keiyaku doctor",
    });
  }
  if (!call.readonly) await packHistory(repository(project));
  const policy = policyFor(project, settings, { folder: call.cwd, may: call.readonly ? "read" : "commit" });
  return { confined: true, unattended: true, sandbox: { program, policy, provider, home: userHome(project) } };
}

const ADVICE_BYTES = 256_000;

/** For a call that met the sandbox and carried on, so that no fault names the setting. */
export function adviceFor(project: Project, call: Call): string | undefined {
  if (call.state !== "done") return undefined;
  const { text } = readTail(call.transcript, ADVICE_BYTES);
  const advice = sandboxAdvice(text.slice(text.indexOf("\n")));
  return advice && readSettings(project).sandbox?.mode !== "off" ? advice : undefined;
}
