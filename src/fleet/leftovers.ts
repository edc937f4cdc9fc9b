import { contracts } from "../core/contract.ts";
import type { DebtHead } from "../core/debt.ts";
import { debtRecords } from "../core/debt-record.ts";
import { targets } from "../core/target.ts";
import { blockersOf, type Ledger, openDebts, readLedger } from "../debts/ledger.ts";
import { journal } from "../store/journal.ts";
import type { Project, Repository } from "../store/project.ts";
import { isClaimed } from "./claims.ts";
import type { Plan } from "./plan.ts";
import { type Waiting, waitingRow } from "./report.ts";
import { asideNeed, type Need, pleaNeed } from "./verdict.ts";

/** The debts that a finished run could not take, and that no later run will take without a person. */
export async function leftovers(repo: Repository, plan: Plan, seen: Set<string>): Promise<Waiting[]> {
  const ledger = await readLedger(repo);
  const named = new Set(plan.debts);
  const counts = ({ id }: { id: string }): boolean => !seen.has(id) && (plan.debts === null || named.has(id));
  const stuck = openDebts(ledger)
    .filter(counts)
    .flatMap((debt) => {
      const contract = ledger.holders.get(debt.id) ?? null;
      const need = contract
        ? heldBy(contract)
        : (ownNeed(repo, ledger, debt) ?? blocked(ledger, debt, named.has(debt.id)));
      // A debt that another run is working on needs nobody.
      if (!need || isClaimed(repo, debt.id)) return [];
      return [waitingRow(repo, { id: debt.id, title: debt.title, contract }, need)];
    });
  const broken = ledger.broken
    .filter(counts)
    .map(({ id, problem }) => waitingRow(repo, { id, title: "" }, { cause: "refused", reason: problem, hint: null }));
  return [...stuck, ...broken];
}

/** Deliveries that wait on a red target, whichever run made them. A new fix may be what they lacked. */
export function heldByRed(repo: Repository): string[] {
  const red = journal(repo).index(targets, { phases: ["red"] });
  return journal(repo)
    .list(contracts, { phases: red.length > 0 ? ["delivered"] : [] })
    .filter(({ debt, held, target }) => debt && held && red.some(({ id }) => id === target))
    .map(({ id }) => id);
}

/** What a debt that no contract holds needs of a person, whatever other debts do. */
export function ownNeed(project: Project, ledger: Ledger, debt: DebtHead): Need | undefined {
  const record = ledger.aside.has(debt.id) ? journal(project).get(debtRecords, debt.id) : undefined;
  if (!record?.aside) return proposed(debt);
  return record.plea ? pleaNeed(debt.id, record.plea) : asideNeed(debt.id, record.aside.reason);
}

function heldBy(contract: string): Need {
  return { cause: "held", reason: `Its contract ${contract} has not landed.`, hint: `keiyaku status ${contract}` };
}

function proposed({ id, proposedBy }: DebtHead): Need | undefined {
  if (!proposedBy) return undefined;
  return { cause: "proposed", reason: "A worker proposed it.", hint: `keiyaku debt accept ${id}` };
}

/** Waiting for an open debt is ordinary, so it is told only of a debt that was asked for by name. */
function blocked(ledger: Ledger, debt: DebtHead, named: boolean): Need | undefined {
  const blockers = blockersOf(ledger, debt).filter((id) => named || !ledger.debts.has(id));
  if (blockers.length === 0) return undefined;
  return { cause: "blocked", reason: `It needs ${blockers.join(", ")}.`, hint: "keiyaku debt blocked" };
}
