import { setTimeout as sleep } from "node:timers/promises";
import { aliases, calls, type Ending, NO_USAGE } from "../core/call.ts";
import { randomHex } from "../core/ids.ts";
import { asRefusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { tryLock } from "../system/lock.ts";
import { sweep } from "../system/sweep.ts";
import { listen, relayPath, socketPath } from "./control.ts";
import { launchProgram } from "./launcher.ts";
import { callFile, type Order } from "./order.ts";
import type { Outcome, Program, Setting } from "./provider.ts";
import { providers } from "./providers/table.ts";
import { openRelay } from "./relay.ts";
import { openTranscript } from "./transcript.ts";

const LOOK_MS = 1000;

/** How long an interrupted agent has to end its turn. */
const PATIENCE_MS = 3000;

/** Carries one call from its first fact to its last. `started` is called once the journal has it. */
export async function supervise(order: Order, stop: AbortController, started: () => void): Promise<void> {
  const { id, worker, prompt } = order;
  const project: Project = { ...order.project, signal: stop.signal, progress: () => {} };
  const { cwd } = project;
  const book = journal(project);
  const release = tryLock(callFile(project, id, "lock"));
  if (!release) throw new Error(`${id} has a supervisor already.`);

  // A call that the journal has lost, as when the repository was deleted, can no longer be seen or killed.
  const look = (): void => {
    if (!book.current || book.get(calls, id)?.killAsked) stop.abort();
  };
  const own = { token: randomHex(16), socket: socketPath(), transcript: callFile(project, id, "events.jsonl") };
  const record = openTranscript(own.transcript);
  record({ type: "prompt", text: prompt });
  book.transaction(() => {
    const names = { worker: worker.name, provider: worker.provider };
    book.append(calls, id, { kind: "called", ...names, ...order.call, ...own, cwd, pid: process.pid });
    if (order.call.alias) book.append(aliases, order.call.alias, { kind: "given", call: id });
  });
  const unlisten = await listen(own.socket, look);
  setInterval(look, LOOK_MS);
  started();

  const env = { ...project.env, KEIYAKU_RELAY: relayPath(own.socket) };
  const closeRelay = await openRelay(env.KEIYAKU_RELAY, order.caller, { cwd: project.root, env: order.principalEnv });
  const programs: Program[] = [];
  const setting: Setting = {
    worker,
    cwd,
    env,
    readonly: order.call.readonly,
    confined: order.confinement.confined,
    unattended: order.confinement.unattended,
    usedBefore: NO_USAGE,
    launch(argv, more) {
      const place = { cwd, env: { ...env, ...more }, token: own.token };
      const program = launchProgram(argv, place, (text) => record({ type: "stderr", text }), order.confinement);
      programs.push(program);
      return program;
    },
    emit(event) {
      record(event);
      if (event.type === "session") book.append(calls, id, { kind: "session", session: event.session });
      if (event.type !== "usage") return;
      const { type: _type, ...usage } = event;
      book.append(calls, id, { kind: "used", ...usage });
    },
  };
  const outcome = await Promise.race([converse(setting, prompt, stop.signal), impatience(stop.signal)]);
  const ending: Ending = stop.signal.aborted
    ? { state: "killed", answer: outcome.answer, fault: null }
    : { state: outcome.fault ? "failed" : "done", ...outcome };

  // Whoever reads the ending may capture the worktree at once, so nothing may be writing to it by then.
  for (const program of programs) program.stop();
  await Promise.race([
    Promise.all(programs.map(({ ended }) => ended)),
    sleep(PATIENCE_MS).then(() => sweep(own.token)),
  ]);
  await closeRelay();
  record({ type: "ended", ...ending });
  if (book.current) book.append(calls, id, { kind: "ended", ...ending });
  unlisten();
  release();
}

async function converse(setting: Setting, prompt: string, signal: AbortSignal): Promise<Outcome> {
  try {
    const load = providers[setting.worker.provider];
    if (!load) throw new Error(`There is no provider ${setting.worker.provider}.`);
    const session = await (await load()).default(setting);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => session.interrupt());
    const outcome = await session.prompt(prompt);
    await session.close?.();
    return outcome;
  } catch (error) {
    return { answer: "", fault: { kind: "crash", message: asRefusal(error).message } };
  }
}

function impatience(signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => setTimeout(resolve, PATIENCE_MS, { answer: "", fault: null }));
  });
}
