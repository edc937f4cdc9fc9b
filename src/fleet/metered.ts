import { type Allowance, type Budget, budgets, exhaustion, type Spend } from "../core/budget.ts";
import { formatDuration } from "../core/duration.ts";
import { randomHex } from "../core/ids.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { findWorker, type WorkerDefinition } from "../workers/definition.ts";
import { priceRemedy } from "../workers/spending.ts";
import type { Executor } from "./executor.ts";
import { Pause } from "./pauses.ts";
import { type Cost, isCostKnown } from "./record.ts";

export interface MeteredExecutor extends Executor {
  /** By every call of this run, those under way included. */
  spent(): Spend;
  /** The same, with whether it is the whole cost. This reads every call, so it is for the end of a run. */
  cost(): Cost;
  /** Why no further call will start, if that is so. */
  exhausted(): string | undefined;
}

/** Their agents know what a reply costs. One that turns out not to is stopped at its first reply. */
const REPORT_COST = ["claude", "opencode", "pi"];

/** Holds the calls of `inner` to one budget, and waits out their providers' rate limits and outages. */
export function meteredExecutor(repo: Project, inner: Executor, allowance: Allowance): MeteredExecutor {
  const id = `budget/${randomHex(16)}`;
  const { budgetUsd, tokens, forMs } = allowance;
  const fresh = { allowance: { budgetUsd, tokens, forMs }, openedAt: Date.now(), spent: { tokens: 0, costUsd: 0 } };
  const budget = (): Budget => journal(repo).get(budgets, id) ?? fresh;
  const exhausted = (): string | undefined => exhaustion(budget(), Date.now());
  const workers = new Map<string, WorkerDefinition>();
  const pauses = new Map<string, Pause>();

  async function definitionOf(name: string): Promise<WorkerDefinition> {
    const worker = workers.get(name) ?? (await findWorker(repo, name));
    workers.set(name, worker);
    return worker;
  }

  function pauseOf({ provider, config, command }: WorkerDefinition): Pause {
    // Many agents speak this one protocol.
    const service = JSON.stringify([provider, config, provider === "acp" && command]);
    const pause = pauses.get(service) ?? new Pause();
    pauses.set(service, pause);
    return pause;
  }

  return {
    spent: () => budget().spent,
    cost() {
      const { tokens, costUsd } = budget().spent;
      return { tokens, costUsd: isCostKnown(repo, id) ? costUsd : null, knownCostUsd: costUsd };
    },
    exhausted,
    check: inner.check,
    async admit(name, role) {
      await inner.admit(name, role);
      const { price, provider } = await definitionOf(name);
      if (budgetUsd === undefined || price || REPORT_COST.includes(provider)) return;
      throw new Refusal("no-price", `${name} reports no cost, so --budget cannot hold it.`, {
        hint: priceRemedy(name),
      });
    },
    async attempt(order, signal) {
      const worker = await definitionOf(order.worker);
      const { provider } = worker;
      const pause = pauseOf(worker);
      if (budget() === fresh) journal(repo).append(budgets, id, { kind: "opened", ...fresh });
      for (;;) {
        await pause.wait(signal, exhausted);
        const startedAt = Date.now();
        // Even with nothing left to spend, an answer that was paid for earlier is there to be had.
        const turn = await inner.attempt({ ...order, budget: id }, signal);
        if (turn.how === "answered") pause.served();
        if (turn.how !== "unavailable" || !turn.passing) return turn;
        const now = Date.now();
        const outcome = pause.fault(startedAt, turn.passing.retryAfterMs, now);
        if (outcome === "hopeless") {
          return { how: "unavailable", reason: `Its provider is down for too long to wait. ${turn.reason}` };
        }
        if (outcome === "shared") continue;
        const wait = formatDuration(Math.ceil((pause.until - now) / 1000) * 1000);
        const message = `⧗ ${provider} is paused for ${wait}: ${oneLine(turn.reason, 200)}`;
        const until = new Date(pause.until).toISOString();
        repo.progress({ event: "paused", message, provider, worker: order.worker, until });
      }
    },
  };
}
