import { type ChildProcessByStdio, spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { openContract } from "../contracts/find.ts";
import { aliases, type Call, calls, type Limit, orders, outOfReach, type Purpose, sessionUsage } from "../core/call.ts";
import type { Contract } from "../core/contract.ts";
import { randomHex, slug } from "../core/ids.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { MEBIBYTE, tooLarge } from "../system/files.ts";
import { confinementFor } from "./confinement.ts";
import { attend } from "./control.ts";
import { type Workplace, workerEnv } from "./environment.ts";
import { callFile, type Order } from "./order.ts";
import type { WorkerDefinition } from "./provider.ts";
import { currentCall, lastWords } from "./recovery.ts";

export type { Call };

export interface CallRequest {
  worker: WorkerDefinition;
  prompt: string;
  /** Without one, the worker is called read-only in the project's current folder. */
  contract?: Contract | undefined;
  attempt?: number | undefined;
  readonly?: boolean | undefined;
  alias?: string | undefined;
  proofOrReview?: boolean;
  /** The id of an ended call, whose conversation this one continues. */
  resume?: string | undefined;
  /** The supervisor ends the call with a fault of kind `limit` once the agent reports more than this. */
  limit?: Limit | undefined;
  purpose?: Purpose;
  /** The last call made for the same key. If another has followed it meanwhile, that one is returned. */
  follows?: string | undefined;
  remote?: Order["remote"];
  /** For a call made on behalf of another machine, whose journal holds the contract. */
  guest?: Workplace & { leash: string };
}

const PROMPT_LIMIT = 16 * MEBIBYTE;

/** The socket wakes a waiter at once. This only bounds the wait if that fails. */
const RECHECK_MS = 5000;

/** Starts a worker under a supervisor of its own, which outlives this process. */
export async function startCall(project: Project, request: CallRequest): Promise<Call> {
  const { worker, prompt, contract, alias, resume } = request;
  if (Buffer.byteLength(prompt) > PROMPT_LIMIT) throw tooLarge("The prompt", PROMPT_LIMIT);
  if (alias) await checkAlias(project, alias);
  const earlier = resume === undefined ? undefined : await currentCall(project, resume);
  if (earlier?.state === "running") {
    throw new Refusal("still-running", `${resume} is still running.`, { hint: `keiyaku tell ${resume} TEXT` });
  }
  const id = `aku/${slug(worker.name)}/${randomHex(8)}`;
  const title = oneLine((contract?.terms.title ?? prompt).slice(0, 1000), 80);
  return launchCall(project, { ...(await orderFor(project, id, title, request, earlier)), prompt });
}

/** Checks a request, and settles all that its supervisor will need. */
export async function orderFor(
  project: Project,
  id: string,
  title: string,
  request: Omit<CallRequest, "prompt">,
  earlier: Call | undefined,
): Promise<Order> {
  const { worker, contract, attempt = 1, alias = null, proofOrReview = false, limit, purpose, follows } = request;
  const { remote, guest } = request;
  const workplace = contract ?? guest;
  if (contract) checkCallable(openContract(project, contract.id));
  project.signal.throwIfAborted();
  const cwd = workplace?.worktree ?? project.cwd;
  const readonly = !workplace || worker.readonly || request.readonly === true;
  // An agent finds only its own sessions, and some only those of the same folder.
  const fits = !remote && earlier?.provider === worker.provider && earlier.cwd === cwd;
  const inherits = fits && earlier.session ? { session: earlier.session, usage: sessionUsage(earlier) } : undefined;
  const { signal: _signal, progress: _progress, ...place } = project;
  return {
    id,
    project: { ...place, cwd, env: workerEnv(project, { id, cwd, contract: workplace, attempt, readonly }) },
    principalEnv: { ...project.env, KEIYAKU_HOME: project.home },
    caller: {
      call: id,
      contract: contract?.id ?? null,
      worktree: contract?.worktree ?? null,
      readonly: readonly || !contract,
      proofOrReview,
    },
    worker,
    confinement: remote
      ? { confined: false, unattended: false }
      : await confinementFor(project, { worker, readonly, cwd }),
    remote,
    leash: guest?.leash,
    continues: earlier?.id,
    follows,
    call: {
      ...purpose,
      title,
      contract: contract?.id ?? null,
      attempt,
      alias,
      readonly,
      proofOrReview,
      limit,
      inherits,
    },
  };
}

export async function launchCall(project: Project, order: Order): Promise<Call> {
  const { id } = order;
  const before = journal(project).get(calls, id)?.token;
  await startSupervisor(project, order);
  const call = journal(project).get(calls, id);
  if (call && call.token !== before) return call;
  const rival = order.call.key && !before && journal(project).get(orders, order.call.key)?.at(-1);
  if (rival && rival !== order.follows) return currentCall(project, rival);
  throw new Refusal("no-supervisor", `The supervisor did not start.${lastWords(project, id)}`, { kind: "fault" });
}

async function checkAlias(project: Project, alias: string): Promise<void> {
  const holder = journal(project).get(aliases, alias)?.call;
  if (!holder || (await currentCall(project, holder)).state !== "running") return;
  throw new Refusal("alias-taken", `${alias} names ${holder}, which is still running.`, {
    about: [holder],
    hint: "Choose another alias.",
  });
}

function checkCallable({ id, worktree, worktreeState }: Contract): void {
  if (worktreeState === "ready" && existsSync(worktree)) return;
  const why = worktreeState === "ready" ? "is missing" : "is not ready";
  throw new Refusal("worktree-not-ready", `The worktree of ${id} ${why}.`, { about: [id], hint: "keiyaku reconcile" });
}

/** Settles once the supervisor has recorded its call, or has died. */
function startSupervisor(project: Project, order: Order): Promise<unknown> {
  const { caveat } = outOfReach(order.worker);
  if (caveat) project.progress({ event: "caveat", id: order.id, message: caveat });
  const logPath = callFile(project, order.id, "supervisor.log");
  mkdirSync(dirname(logPath), { recursive: true });
  const log = openSync(logPath, "a");
  const child = spawn(process.execPath, [join(__dirname, "supervisor.cjs")], {
    cwd: dirname(logPath),
    // The user's loaders and debuggers are meant for their own programs, the worker among them.
    env: { ...project.env, NODE_OPTIONS: undefined },
    stdio: ["pipe", "pipe", log],
    detached: true,
    windowsHide: true,
  }) as ChildProcessByStdio<Writable, Readable, null>;
  closeSync(log);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", resolve);
    child.stdout.once("data", resolve);
    child.stdin.on("error", () => {}).end(JSON.stringify(order));
  }).finally(() => {
    child.stdout.destroy();
    child.unref();
  });
}

/** The call once it has ended, or still running after `timeoutMs`. An aborted wait leaves the worker running. */
export async function waitForCall(
  project: Project,
  id: string,
  options: { timeoutMs?: number | undefined } = {},
): Promise<Call> {
  const deadline = performance.now() + (options.timeoutMs ?? Number.POSITIVE_INFINITY);
  for (;;) {
    const call = await currentCall(project, id);
    const left = deadline - performance.now();
    if (call.state !== "running" || left <= 0) return call;
    project.signal.throwIfAborted();
    await attend(call.socket, Math.min(left, RECHECK_MS), project.signal);
  }
}

/** Ends a call and every process of it. It works after `project.signal` has aborted, since that is when it is needed. */
export async function killCall(project: Project, id: string, how: { interrupt?: boolean } = {}): Promise<Call> {
  const book = journal(project);
  book.transaction(() => {
    if (book.get(calls, id)?.state === "running") book.append(calls, id, { kind: "kill-asked", ...how });
  });
  const call = await waitForCall({ ...project, signal: new AbortController().signal }, id, { timeoutMs: 30_000 });
  if (call.state !== "running") return call;
  throw new Refusal("no-answer", `The supervisor of ${id}, process ${call.pid}, does not answer.`, {
    kind: "fault",
    hint: `End that process, then: keiyaku kill ${id}`,
  });
}
