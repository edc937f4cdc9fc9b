import { join } from "node:path";
import { type DebtHead, LEAST_URGENT } from "../core/debt.ts";
import { debtRecords } from "../core/debt-record.ts";
import { countReached, firstSources } from "../core/graph.ts";
import type { Page } from "../core/page.ts";
import { BASE_WEIGHTS, describeTerms, rank, type Scored, type Weights } from "../core/ranking.ts";
import { targets } from "../core/target.ts";
import { findMode } from "../loop/modes.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { type Ledger, openDebts, readLedger, statusOf } from "./ledger.ts";

export interface RankedDebt extends DebtHead, Scored {
  /** One line: the terms of the score, and whether it takes its urgency from a debt that waits on it. */
  why: string;
  /** The priority that the formula read, where higher is more urgent. */
  urgency: number;
}

export interface RankOptions {
  mode?: string | undefined;
  /** Used instead of the mode's. */
  weights?: Weights;
  /** Counts tests as failing, whatever the journal says. */
  testsFailing?: boolean;
}

const UNBLOCK_LIMIT = 3;

/** Ready debts that no contract holds and that are not set aside, best first. */
export async function rankDebts(project: Project, options: RankOptions = {}): Promise<RankedDebt[]> {
  return rankLedger(project, await readLedger(project), options).rows;
}

/** The same for a ledger that was read already. Only the first `limit` are explained. */
export function rankLedger(
  project: Project,
  ledger: Ledger,
  { mode, limit, ...given }: RankOptions & { limit?: number },
): Page<RankedDebt> {
  const chosen = mode === undefined ? undefined : findMode(mode, join(project.root, ".keiyaku", "modes"));
  const facts = journal(project);
  const failures = new Map(facts.list(debtRecords, { phases: ["open"] }).map((one) => [one.id, one.failures]));
  // A proposal must not lend its urgency to the debts that it needs.
  const open = openDebts(ledger).filter((debt) => !debt.proposedBy);
  const { waiters, urgentFor } = dependencies(ledger, open);
  const waitersOf = (debt: DebtHead): DebtHead[] => waiters.get(debt) ?? [];
  const candidates = open
    .filter((debt) => statusOf(ledger, debt) === "ready")
    .map((debt) => {
      const source = urgentFor.get(debt) ?? debt;
      const urgent = source.priority < debt.priority ? source : debt;
      const { id, kind, impact, infoGain, risk, effort } = debt;
      const priority = LEAST_URGENT - urgent.priority;
      const unblock = waiters.has(debt) ? countReached(debt, waitersOf, UNBLOCK_LIMIT) : 0;
      return {
        id,
        kind,
        priority,
        unblock,
        impact,
        infoGain,
        risk,
        effort,
        failures: failures.get(id) ?? 0,
        debt,
        urgent,
      };
    });
  const testsFailing = given.testsFailing || facts.count(targets, { phases: ["red"] }) > 0;
  const ranked = rank(candidates, { ...BASE_WEIGHTS, ...chosen?.weights, ...given.weights }, testsFailing, limit);
  const rows = ranked.map(({ item: { debt, urgent }, score, terms }) => {
    const inherited = urgent === debt ? "" : `; a P${urgent.priority} debt waits on it`;
    return { ...debt, score, terms, urgency: LEAST_URGENT - urgent.priority, why: describeTerms(terms) + inherited };
  });
  return { rows, total: candidates.length };
}

/** Among open debts: those that wait directly on each, and the most urgent at any depth, if that is more urgent. */
function dependencies(
  ledger: Ledger,
  open: DebtHead[],
): { waiters: Map<DebtHead, DebtHead[]>; urgentFor: Map<DebtHead, DebtHead> } {
  const waiters = new Map<DebtHead, DebtHead[]>();
  const needsOf = (debt: DebtHead): DebtHead[] =>
    debt.proposedBy || debt.needs.length === 0
      ? []
      : debt.needs.map((id) => ledger.debts.get(id)).filter((needed): needed is DebtHead => needed?.state === "open");
  // Urgency need only be followed from a debt that waits directly on a less urgent one.
  const lenders: DebtHead[] = [];
  for (const debt of open) {
    for (const id of debt.needs) {
      const needed = ledger.debts.get(id);
      if (needed?.state !== "open") continue;
      waiters.get(needed)?.push(debt) ?? waiters.set(needed, [debt]);
      if (debt.priority < needed.priority) lenders.push(debt);
    }
  }
  lenders.sort((a, b) => a.priority - b.priority);
  return { waiters, urgentFor: firstSources(lenders, needsOf) };
}
