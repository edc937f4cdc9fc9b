import { appendFileSync, cpSync, existsSync, lstatSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Rules } from "../core/contract.ts";
import type { Hook } from "../core/settings.ts";
import { blockedParent } from "../git/scratch-paths.ts";
import type { Repository } from "../store/project.ts";
import { policyFor } from "../store/sandbox.ts";
import { readSettings } from "../store/settings.ts";
import { readTail } from "../system/files.ts";
import { describeExit, type Exit, runLogged, succeeded } from "../system/process.ts";
import { confine, findSandbox, sandboxAdvice } from "../system/sandbox.ts";
import { environmentFor } from "./setup-env.ts";

const HOOK_TIMEOUT_MS = 10 * 60_000;
const OUTPUT_BYTES = 2000;
const ADVICE_BYTES = 64_000;

/** Why setup or teardown did not finish, and the end of what the failing hook printed. */
export interface Stop {
  reason: string;
  output: string;
}

/** A worktree or a scratch. */
export interface Site {
  folder: string;
  setup: Rules["setup"];
  port: number;
  /** The file that output is appended to. */
  log: string;
  token?: string;
}

/** Runs a hook or a check at a site. `output` is the end of what this command alone printed. */
export async function runAt(
  repo: Repository,
  site: Site,
  command: { role: "hook" | "check"; title: string; argv: string[]; timeoutMs: number },
): Promise<{ exit: Exit | { how: "timed-out" }; output: string }> {
  const { folder, log, token } = site;
  mkdirSync(dirname(log), { recursive: true });
  appendFileSync(log, `--- ${command.title}\n`);
  const start = statSync(log).size;
  const env = environmentFor(repo, folder, site.port, command.role);
  const { argv, timeoutMs } = command;
  const { sandbox } = readSettings(repo);
  const program = sandbox?.mode === "off" ? undefined : await findSandbox(repo);
  const launch = program
    ? confine(program, policyFor(repo, sandbox, { folder, may: "write" }), argv, { cwd: folder, env })
    : { argv, env };
  const exit = await runLogged(launch.argv, { ...launch, cwd: folder, log, token, timeoutMs, signal: repo.signal });
  if (program && !succeeded(exit)) {
    const advice = sandboxAdvice(readTail(log, Math.min(Math.max(0, statSync(log).size - start), ADVICE_BYTES)).text);
    if (advice) appendFileSync(log, `${advice}\n`);
  }
  const printed = Math.max(0, statSync(log).size - start);
  const { text } = readTail(log, Math.min(printed, OUTPUT_BYTES));
  return { exit, output: (printed > OUTPUT_BYTES ? `…${text.replace(/^\uFFFD+/, "")}` : text).trimEnd() };
}

async function runHooks(repo: Repository, site: Site, phase: "create" | "destroy"): Promise<Stop | undefined> {
  const hooks: Hook[] = site.setup[phase] ?? [];
  for (const { name, argv, timeoutMs = HOOK_TIMEOUT_MS } of hooks) {
    const title = `${phase} hook "${name}"`;
    repo.progress({ event: "hook", message: `Running ${title}`, phase, name });
    const { exit, output } = await runAt(repo, site, { role: "hook", title, argv, timeoutMs });
    if (!succeeded(exit)) return { reason: `${title}: ${describeExit(exit)}`, output };
  }
  return undefined;
}

/** What the folder already has stays: it is the snapshot's own file, or a worker's edit before a retry. */
function copyIn(repo: Repository, folder: string, path: string): Stop | undefined {
  const source = join(repo.root, path);
  if (!existsSync(source)) return undefined;
  const stop = (why: string): Stop => ({ reason: `cannot copy ${path}: ${why}`, output: "" });
  const blocked = blockedParent(folder, path);
  if (blocked) return stop(`${blocked} is not a folder in this tree`);
  const filter = (from: string, to: string): boolean => {
    const there = lstatSync(to, { throwIfNoEntry: false });
    return !there || (there.isDirectory() && lstatSync(from).isDirectory());
  };
  try {
    const target = join(folder, path).replace(/\/$/, "");
    cpSync(realpathSync(source), target, { recursive: true, verbatimSymlinks: true, filter });
    return undefined;
  } catch (error) {
    return stop((error as Error).message);
  }
}

/** Copies the listed files in, then restores the cache or runs the create hooks. Safe to repeat. */
export async function setUp(repo: Repository, site: Site & { isTarget: boolean }): Promise<Stop | undefined> {
  const { folder, setup } = site;
  for (const path of setup.copy ?? []) {
    const stop = copyIn(repo, folder, path);
    if (stop) return stop;
  }
  const cache = setup.cache && (await import("./setup-cache.ts")).cacheFor(repo, folder, setup);
  if (await cache?.restore()) return undefined;
  const stop = await runHooks(repo, site, "create");
  // Any other tree could have made the hooks write what later checks would trust.
  if (!stop && site.isTarget) await cache?.fill();
  return stop;
}

export async function tearDown(repo: Repository, site: Site): Promise<Stop | undefined> {
  return existsSync(site.folder) ? runHooks(repo, site, "destroy") : undefined;
}
