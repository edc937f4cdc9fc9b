import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Launch, type Place, startJob } from "../system/process.ts";
import { confine, sandboxAdvice } from "../system/sandbox.ts";
import { rules } from "../system/sandbox-paths.ts";
import { agentRules, watchInstructions } from "./agent-state.ts";
import type { Confinement } from "./confinement.ts";
import type { Program } from "./provider.ts";
import { tailOf } from "./tail.ts";

const STDERR_LENGTH = 2000;

/** A descendant that escaped the sweep can hold the pipes open for ever. */
const DRAIN_MS = 1000;

function launchOf(argv: string[], place: Place, { sandbox }: Confinement): Launch {
  if (!sandbox) return { argv, env: place.env };
  const agent = agentRules([sandbox.provider, ...argv.slice(0, 3)], place.env, sandbox.home);
  const granted = new Set(sandbox.policy.filter(({ access }) => access === "write").map(({ path }) => path));
  const policy = [
    ...sandbox.policy,
    ...agent.filter(({ path }) => !granted.has(path)),
    ...rules("write", [place.env.KEIYAKU_RELAY]),
  ];
  return confine(sandbox.program, policy, argv, place);
}

/** Starts one of a worker's programs. Every provider's programs pass through here. */
export function launchProgram(
  argv: string[],
  place: Place & { token: string },
  log: (text: string) => void,
  confinement: Confinement,
): Program {
  const launch = launchOf(argv, place, confinement);
  const { sandbox } = confinement;
  const setAside = sandbox && watchInstructions([sandbox.provider, ...argv.slice(0, 3)], place.env, sandbox.home);
  const job = startJob(launch.argv, { ...place, ...launch, stdio: "pipe" });
  const { stdin, stdout, stderr } = job.child as ChildProcessWithoutNullStreams;
  const complaints = tailOf(stderr, STDERR_LENGTH, log);
  const drained = Promise.allSettled([finished(stdout), finished(stderr)]);
  const ended = job.ended.then(async (exit) => {
    for (const notice of setAside?.() ?? []) log(`${notice}\n`);
    await Promise.race([drained, sleep(DRAIN_MS)]);
    // Bubblewrap's words for a missing program add nothing to the reason.
    const said = complaints().replace(/^bwrap: execvp .*: No such file or directory\s*$/, "");
    const advice = confinement.confined && sandboxAdvice(said);
    if (advice) log(`${advice}\n`);
    return { exit, stderr: advice ? `${said.trimEnd()}\n${advice}` : said };
  });
  return { stdin, stdout, stderr, ended, stop: job.stop };
}
