// Takes an agent's place in a supervisor on the coordinator. Each turn is one workflow.
import { relative } from "node:path";
import { deserialize } from "node:v8";
import { contractById } from "../contracts/find.ts";
import { calls, type Usage } from "../core/call.ts";
import { localName, randomHex } from "../core/ids.ts";
import { asRefusal } from "../core/refusal.ts";
import { git } from "../git/git.ts";
import { captureWorktree, readWorktree } from "../git/worktree.ts";
import { journal } from "../store/journal.ts";
import { repository } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import { isInside, tooLarge } from "../system/files.ts";
import { briefAbroad } from "../workers/brief.ts";
import type { Outcome } from "../workers/provider.ts";
import { recap } from "../workers/recap.ts";
import type { StandIn } from "../workers/supervisor.ts";
import {
  type AttemptInput,
  type AttemptProgress,
  type AttemptResult,
  MOST_BYTES,
  TELL,
  type Told,
} from "./attempt-payloads.ts";
import { watchAttempt } from "./attempt-watch.ts";
import { rootCause } from "./checks.ts";
import { type Cluster, checkQueue, providerQueue } from "./cluster.ts";
import { openClient, patiently } from "./connection.ts";
import { NOTHING_RELAYED, refsOf, type Ticket, tickets } from "./ticket.ts";
import { dropRefs, fetchCommit, listRefs, pushCommit } from "./transport.ts";
import { takeFiles } from "./worktree-files.ts";

/** For stopped work to come back. `kill` waits a little longer than this. */
const PATIENCE_MS = 25_000;

export const standIn: StandIn = async (project, order, setting, record) => {
  const reach: Omit<Cluster, "client"> = deserialize(Buffer.from(order.remote ?? "", "base64"));
  const cluster = { ...reach, client: await openClient(reach.address) };
  const { client, remote } = cluster;
  // Work is brought back after the call is told to stop.
  const repo = repository({ ...project, env: order.principalEnv, signal: new AbortController().signal });
  const book = journal(repo);
  const { worker, readonly } = setting;
  const key = order.call.key ?? order.id;
  const contract = order.call.contract ? contractById(repo, order.call.contract) : undefined;
  const ticket = (): Ticket => book.get(tickets, key) as Ticket;
  let cut = new AbortController();
  let told: Told[] = [];
  let running: string | undefined;

  /** A turn whose result no call has recorded, since its supervisor died or could not reach the server. */
  function leftOver(): Ticket | undefined {
    const last = book.get(tickets, key);
    const taker = last?.takenBy ? book.get(calls, last.takenBy) : undefined;
    const diedWithIt = taker?.interrupted && taker.state === "failed" && taker.id === order.follows;
    return (taker ? diedWithIt : !last?.cleared) ? last : undefined;
  }

  async function snapshot(): Promise<Ticket["work"]> {
    if (!contract) {
      const commit = await git(repo, ["rev-parse", "HEAD"]);
      return { commit, head: commit, merging: null, isTarget: true };
    }
    const state = await readWorktree(repo, contract.worktree);
    const commit = await captureWorktree(repo, contract.worktree, state);
    return { commit, head: state.head ?? commit, merging: state.merging, isTarget: commit === contract.base };
  }

  function inputFor({ id, work }: Ticket, prompt: string): AttemptInput {
    const command = worker.command?.map((word, at) =>
      at === 0 && word.includes("/") && isInside(word, repo.root) ? `./${relative(repo.root, word)}` : word,
    );
    return {
      refs: refsOf(id),
      queue: providerQueue(cluster, worker.provider),
      worker: { ...worker, command },
      prompt: briefAbroad(prompt),
      attempt: order.call.attempt,
      readonly,
      capped: setting.capped(),
      contract: contract?.id,
      debt: order.call.debt ?? null,
      setup: contract?.rules.setup ?? readSettings(repo).worktree ?? {},
      work,
    };
  }

  /** In one transaction with the ticket, so that nothing is charged twice whoever dies. */
  function relay({ run, machine, usage, count, events }: AttemptProgress): void {
    book.transaction(() => {
      const { relayed } = ticket();
      const before = run === relayed.run ? relayed : NOTHING_RELAYED;
      const more = usageSince(before.usage, usage);
      if (run < relayed.run || count < before.count || (run === relayed.run && count === before.count && !more)) return;
      if (run > relayed.run) record({ type: "tool", name: "machine", summary: machine });
      const fresh = count - before.count;
      if (fresh > events.length) record({ type: "cut", text: `${fresh - events.length} events were not sent on.` });
      for (const event of events.slice(Math.max(0, events.length - fresh))) record(event);
      if (more) setting.emit({ type: "usage", ...more });
      book.append(tickets, key, { kind: "relayed", run, count, usage: more ? usage : before.usage });
    });
  }

  async function turn(prompt: string): Promise<Outcome> {
    if (Buffer.byteLength(JSON.stringify(prompt)) > MOST_BYTES.prompt)
      throw tooLarge("A remote worker's prompt", MOST_BYTES.prompt);
    const adopted = leftOver();
    const { id, work } =
      adopted ??
      book.append(tickets, key, {
        kind: "sent",
        id: `keiyaku-${cluster.project}-attempt-${randomHex(16)}`,
        contract: order.call.contract,
        work: await snapshot(),
      });
    if (!adopted?.takenBy) await pushCommit(repo, remote, work.commit, `${refsOf(id)}sent`);
    const start = {
      workflowId: id,
      taskQueue: checkQueue(cluster),
      workflowIdReusePolicy: "REJECT_DUPLICATE",
    } as const;
    const args = [inputFor(ticket(), prompt)];
    await patiently(client, cut.signal, () => client.workflow.start("attempt", { ...start, args })).catch((error) => {
      if (!cut.signal.aborted && error.name !== "WorkflowExecutionAlreadyStartedError") throw error;
    });
    running = id;
    const result = await watchAttempt(client, id, cut.signal, relay).catch((error: Error) => error);
    running = undefined;
    // It was stopped before the server had it.
    const unsent = cut.signal.aborted && result instanceof Error && result.name === "WorkflowNotFoundError";
    const failure = result instanceof Error ? !unsent && result : result && (await take(result));
    book.append(tickets, key, { kind: "taken", by: order.id });
    await dropAll(id, result instanceof Error ? undefined : result).catch(() => {});
    if (failure) throw new Error(`The remote attempt failed: ${rootCause(failure).message}`);
    if (!result || result instanceof Error) return { answer: "", fault: null };
    const { answer, fault, whole, heard } = result;
    told = told.filter((message) => !heard.includes(message.id));
    if (cut.signal.aborted || fault) return { answer, fault, whole };
    // An earlier supervisor had it stopped, so the task is still to do.
    if (adopted && !whole) return turn(prompt);
    if (told.length === 0) return { answer, fault, whole };
    const late = told.splice(0).map(({ text }) => text);
    return turn(
      recap(
        [
          { by: "user", text: prompt },
          { by: "worker", text: answer },
        ],
        late.join("\n\n"),
      ),
    );
  }

  async function dropAll(id: string, result: AttemptResult | undefined): Promise<void> {
    const known = result?.run === 1 && (result.commit ? ["sent", "1"] : ["sent"]).map((name) => refsOf(id) + name);
    await dropRefs(repo, remote, known || (await listRefs(repo, remote, refsOf(id))));
    book.append(tickets, key, { kind: "cleared", id });
  }

  /** Gives the error if the files are no tree that git would check out. */
  async function take(result: AttemptResult): Promise<Error | undefined> {
    relay(result);
    const { id, work, takenBy } = ticket();
    if (!result.commit || !contract || readonly || takenBy) return undefined;
    const aside = `refs/keiyaku/edits/${localName(contract.id)}/${id}`;
    const fetch = (): Promise<string> => fetchCommit(repo, remote, refsOf(id) + result.run);
    const fetched = await fetch().catch(() => undefined);
    // Only a remote that answers shows that the fault lies in the work. Otherwise this throws, and the work waits there.
    if (!fetched) await listRefs(repo, remote, refsOf(id));
    try {
      if ((fetched ?? (await fetch())) !== result.commit)
        return new Error("The remote holds other work than the machine reported.");
      if (await takeFiles(repo, contract.worktree, { sent: work.commit, returned: result.commit, aside }))
        record({
          type: "stderr",
          text: `Edits made here meanwhile conflict with the worker's, and are kept at ${aside}\n`,
        });
      return undefined;
    } catch (error) {
      return error as Error;
    }
  }

  return {
    patienceMs: PATIENCE_MS,
    prompt(text) {
      cut = new AbortController();
      told = [];
      return turn(text).catch((error) => {
        if (asRefusal(error).code !== "remote-failed") throw error;
        // Waited out as a provider's outage is, at no cost of an attempt.
        return { answer: "", fault: { kind: "server", message: error.message } };
      });
    },
    interrupt: () => cut.abort(),
    async steer(text) {
      // A command hears nothing while it runs.
      if (!running || worker.provider === "command") return false;
      const message = { id: randomHex(12), text };
      const workflow = running;
      await client.workflow.getHandle(workflow).signal(TELL, message);
      return running === workflow && told.push(message) > 0;
    },
  };
};

function usageSince(before: Usage, now: Usage): Usage | undefined {
  const inputTokens = Math.max(0, now.inputTokens - before.inputTokens);
  const outputTokens = Math.max(0, now.outputTokens - before.outputTokens);
  const costUsd = now.costUsd === null ? null : Math.max(0, now.costUsd - (before.costUsd ?? 0));
  return inputTokens || outputTokens || costUsd ? { inputTokens, outputTokens, costUsd } : undefined;
}
