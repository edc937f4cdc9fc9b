import { type Call, calls, type Fault, tokensOf } from "../core/call.ts";
import { contracts } from "../core/contract.ts";
import { debtRecords } from "../core/debt-record.ts";
import { type Page, page } from "../core/page.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";

export interface Cost {
  tokens: number;
  /** Null when any of the calls did not say what it cost. */
  costUsd: number | null;
  /** The sum over the calls that did say. */
  knownCostUsd: number;
}

/** One worker in one role. */
export interface WorkerRow extends Cost {
  worker: string;
  role: string;
  calls: number;
  attempts: number;
  landed: number;
  firstTry: number;
  falseClaims: number;
  /** Failed attempts included. Null when the cost is unknown or nothing landed. */
  costPerLandedUsd: number | null;
}

export interface LandedRow extends Cost {
  debt: string;
  commit: string;
  at: string;
  /** Null when no call did the work. */
  worker: string | null;
  attempts: number;
}

export interface Span {
  call: string;
  worker: string;
  role: string;
  debt: string | null;
  start: string;
  end: string | null;
  outcome: Call["state"] | Fault["kind"] | "landed" | "refused";
}

export interface TrackRecord {
  since: string | null;
  total: Cost;
  workers: WorkerRow[];
  /** Both have the newest first. */
  landed: Page<LandedRow>;
  timeline: Page<Span>;
}

const TIMELINE_SPANS = 1000;

/** Faults of the service or the machine, for which a worker is charged no attempt. */
const BLAMELESS: Span["outcome"][] = ["auth", "rate-limit", "server", "unstartable", "budget", "unpriced"];

const FIELDS = ["id", "worker", "role", "debt", "contract", "attempt", "readonly", "state", "fault"] as const;

interface Entry extends Span {
  contract: string | null;
  /** Shared by the calls of one attempt. Null when the call was no attempt. */
  attempt: string | null;
  tokens: number;
  costUsd: number | null;
}

/** What each worker did and cost from `since` on. A landed debt's own cost counts its earlier calls too. */
export function trackRecord(project: Project, since: string | null, limit: number): TrackRecord {
  const entries = readEntries(project);
  const recent = entries.filter(({ end }) => !since || end === null || end >= since);
  const rows = new Map<string, WorkerRow>();
  const rowOf = (worker: string, role = "work", own: Entry[] = []): WorkerRow => {
    const counts = { calls: own.length, attempts: attemptsIn(own), landed: 0, firstTry: 0, falseClaims: 0 };
    const row = rows.get(`${role} ${worker}`) ?? { worker, role, ...counts, ...costOf(own), costPerLandedUsd: null };
    rows.set(`${role} ${worker}`, row);
    return row;
  };
  for (const own of groupBy(recent, ({ role, worker }) => `${role} ${worker}`).values()) {
    const [{ worker, role }] = own;
    rowOf(worker, role, own);
  }

  const landed: LandedRow[] = [];
  const byDebt = groupBy(entries, ({ debt }) => debt);
  const byContract = groupBy(entries, ({ contract, attempt }) => attempt && contract);
  const failedBefore = new Set<string>();
  const settledAt = new Map<string, string>();
  for (const { subject: debt, fact } of journal(project).history(debtRecords)) {
    if (fact.kind !== "settled" && fact.kind !== "attempt-failed") continue;
    const counts = !since || fact.at >= since;
    const last = byContract.get(fact.contract)?.findLast(({ start }) => start <= fact.at);
    if (fact.kind === "attempt-failed") {
      failedBefore.add(debt);
      if (last?.outcome === "done") last.outcome = "refused";
      if (counts && fact.claimed) rowOf(fact.worker).falseClaims++;
      continue;
    }
    // A debt that was reopened after landing starts a new bill.
    const from = settledAt.get(debt) ?? "";
    const firstTry = !failedBefore.delete(debt);
    settledAt.set(debt, fact.at);
    if (last) last.outcome = "landed";
    if (!counts) continue;
    const own = byDebt.get(debt)?.filter(({ start }) => start > from && start <= fact.at) ?? [];
    const cost = costOf(own);
    const who = { worker: last?.worker ?? null, attempts: attemptsIn(own) };
    landed.push({ debt, commit: fact.commit, at: fact.at, ...who, ...cost, costUsd: last ? cost.costUsd : null });
    if (!last) continue;
    const row = rowOf(last.worker);
    row.landed++;
    row.firstTry += Number(firstTry);
    row.costPerLandedUsd = row.costUsd === null ? null : row.costUsd / row.landed;
  }

  const spans = recent.slice(-TIMELINE_SPANS).reverse();
  return {
    since,
    total: costOf(recent),
    workers: [...rows.values()].sort((a, b) => b.role.localeCompare(a.role) || a.worker.localeCompare(b.worker)),
    landed: page(landed.reverse(), limit),
    timeline: {
      rows: spans.map(({ contract: _c, attempt: _a, tokens: _t, costUsd: _u, ...span }) => span),
      total: recent.length,
    },
  };
}

/** Whether a budget paid for any calls, and each said what it cost. */
export function isCostKnown(project: Project, budget: string): boolean {
  return costOf(readEntries(project, budget)).costUsd !== null;
}

/** Every call, or those that `budget` pays for, in the order of starting. */
function readEntries(project: Project, budget?: string): Entry[] {
  const facts = journal(project);
  const debtOf = new Map(facts.index(contracts).map(({ id, owner }) => [id, owner]));
  const all = facts.fields(calls, [...FIELDS, "usage", "price", "budget", "startedAt", "endedAt"]);
  const wanted = budget ? all.filter((call) => call.budget === budget) : all;
  const entries = wanted.map((call): Entry => {
    const { id, worker, contract, usage } = call;
    const role = call.role ?? (contract && !call.readonly ? "work" : "other");
    const outcome = call.fault?.kind ?? call.state;
    const tokens = tokensOf(usage);
    const blameless = BLAMELESS.includes(outcome);
    // An agent that knows no price for its model may say that it costs 0.
    const said = tokens > 0 && !call.price ? usage.costUsd || null : usage.costUsd;
    return {
      call: id,
      worker,
      role,
      debt: call.debt ?? debtOf.get(contract ?? "") ?? null,
      start: call.startedAt,
      end: call.endedAt,
      outcome,
      contract,
      attempt: role === "work" && !blameless ? `${contract} ${call.attempt}` : null,
      tokens,
      costUsd: blameless && tokens === 0 ? (said ?? 0) : said,
    };
  });
  return entries.sort((a, b) => Number(a.start > b.start) - Number(a.start < b.start));
}

function attemptsIn(entries: Entry[]): number {
  return groupBy(entries, ({ attempt }) => attempt).size;
}

function costOf(entries: Entry[]): Cost {
  const knownCostUsd = entries.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  const known = entries.length > 0 && entries.every(({ costUsd }) => costUsd !== null);
  const tokens = entries.reduce((sum, entry) => sum + entry.tokens, 0);
  return { tokens, costUsd: known ? knownCostUsd : null, knownCostUsd };
}

/** Entries without a key are left out. */
function groupBy(entries: Entry[], keyOf: (entry: Entry) => string | null): Map<string, [Entry, ...Entry[]]> {
  const groups = new Map<string, [Entry, ...Entry[]]>();
  for (const entry of entries) {
    const key = keyOf(entry);
    if (key !== null && !groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  return groups;
}
