import { contracts, LIVE } from "../core/contract.ts";
import type { Debt } from "../core/debt.ts";
import { debtRecords } from "../core/debt-record.ts";
import { Refusal } from "../core/refusal.ts";
import { targets } from "../core/target.ts";
import { findDebt } from "../debts/ledger.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { asideNeed } from "./attempt.ts";
import { claim } from "./picker.ts";
import type { Plan } from "./plan.ts";
import { type Waiting, waitingRow } from "./report.ts";
import type { Need } from "./verdict.ts";

/** The open debts that a finished run could not take: set aside or bound before it, or named but blocked. */
export async function leftovers(repo: Repository, plan: Plan, seen: Set<string>): Promise<Waiting[]> {
  const book = journal(repo);
  const holders = new Map(book.index(contracts, { phases: LIVE }).map((row) => [row.owner, row]));
  const aside = book.index(debtRecords, { phases: ["aside"] }).map(({ id }) => id);
  const rows: Waiting[] = [];
  for (const id of plan.debts ?? new Set([...aside, ...holders.keys()])) {
    if (id === null || seen.has(id)) continue;
    const debt = await openDebt(repo, id);
    const release = debt && claim(repo, id);
    // A debt that another run is working on needs nobody.
    if (!release) continue;
    release();
    const holder = holders.get(id);
    const record = book.get(debtRecords, id)?.aside;
    const subject = { id, title: debt.title, contract: holder?.id ?? null, kept: record?.kept ?? null };
    if (holder) rows.push(waitingRow(subject, heldBy(holder)));
    else if (record) rows.push(waitingRow(subject, asideNeed(id, record.reason)));
    else rows.push(waitingRow(subject, blocked(debt.needs)));
  }
  return rows;
}

/** Deliveries that wait on a red target, whichever run made them. A new fix may be what they lacked. */
export function heldByRed(repo: Repository): string[] {
  const red = new Set(
    journal(repo)
      .index(targets, { phases: ["red"] })
      .map(({ id }) => id),
  );
  const delivered = red.size > 0 ? journal(repo).list(contracts, { phases: ["delivered"] }) : [];
  return delivered.filter(({ debt, held, target }) => debt && held && red.has(target)).map(({ id }) => id);
}

async function openDebt(repo: Repository, id: string): Promise<Debt | undefined> {
  try {
    const debt = await findDebt(repo, id);
    return debt.id === id && debt.state === "open" ? debt : undefined;
  } catch (error) {
    // The journal remembers debts whose files are gone.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function heldBy({ id, phase }: { id: string; phase: string }): Need {
  const reason = `Its contract ${id} is ${phase === "delivered" ? "delivered but has not landed" : "unfinished"}.`;
  return { cause: "held", reason, hint: `keiyaku status ${id}` };
}

function blocked(needs: string[]): Need {
  const reason = needs.length > 0 ? `It is not ready. It needs ${needs.join(", ")}.` : "It is not ready.";
  return { cause: "blocked", reason, hint: "keiyaku debt blocked" };
}
