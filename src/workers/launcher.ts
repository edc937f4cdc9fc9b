import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Place, startJob } from "../system/process.ts";
import type { Confinement } from "./confinement.ts";
import type { Program } from "./provider.ts";
import { tailOf } from "./tail.ts";

const STDERR_LENGTH = 2000;

/** A descendant that escaped the sweep can hold the pipes open for ever. */
const DRAIN_MS = 1000;

/** Starts one of a worker's programs. Every provider's programs pass through here. */
export function launchProgram(
  argv: string[],
  place: Place & { token: string },
  log: (text: string) => void,
  _confinement: Confinement,
): Program {
  const job = startJob(argv, { ...place, stdio: "pipe" });
  const { stdin, stdout, stderr } = job.child as ChildProcessWithoutNullStreams;
  const complaints = tailOf(stderr, STDERR_LENGTH, log);
  const drained = Promise.allSettled([finished(stdout), finished(stderr)]);
  const ended = job.ended.then(async (exit) => {
    await Promise.race([drained, sleep(DRAIN_MS)]);
    return { exit, stderr: complaints() };
  });
  return { stdin, stdout, ended, stop: job.stop };
}
