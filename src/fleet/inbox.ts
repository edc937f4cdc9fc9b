import { SHOWN } from "../contracts/board.ts";
import type { Receipt } from "../contracts/receipt.ts";
import { receiptsOf } from "../contracts/standing.ts";
import { calls } from "../core/call.ts";
import { contracts } from "../core/contract.ts";
import { debtRecords } from "../core/debt-record.ts";
import { unmet } from "../core/evidence.ts";
import { REVIEWED, VERIFIED } from "../core/gates.ts";
import type { Page } from "../core/page.ts";
import { few } from "../core/plain.ts";
import { openDebts, readLedger } from "../debts/ledger.ts";
import { journal } from "../store/journal.ts";
import { type Project, repository } from "../store/project.ts";
import { noticeDeaths } from "../workers/overview.ts";
import { isClaimed } from "./claims.ts";
import { ownNeed } from "./leftovers.ts";
import { asksForRewrites } from "./reviewer-rewrites.ts";
import { pleaNeed, reviewNeed } from "./verdict.ts";

/** In the order shown: first what holds finished work back. */
const CAUSES = [
  "review",
  "question",
  "rewrites",
  "conflict",
  "held",
  "lag",
  "gave-up",
  "set-aside",
  "proposed",
] as const;

export interface InboxRow {
  /** The debt's for a question, a giving up, a setting aside or a proposal, and else the contract's. */
  id: string;
  title: string;
  cause: (typeof CAUSES)[number];
  contract: string | null;
  debt: string | null;
  reason: string;
  hint: string | null;
}

type Need = Pick<InboxRow, "cause" | "reason" | "hint">;

/** All that waits for a person, less what a running worker or a run has in hand. */
export async function readInbox(project: Project, limit: number): Promise<Page<InboxRow>> {
  const telling = journal(project)
    .list(contracts, { phases: SHOWN })
    .filter(({ delivery, lag }) => delivery || lag);
  const [receipts, ledger] = await Promise.all([
    telling.length > 0 ? receiptsOf(repository(project), telling) : [],
    readLedger(project),
    noticeDeaths(project),
  ]);
  const running = journal(project).index(calls, { phases: ["running"] });
  const staffed = new Set(running.map(({ owner }) => owner));
  const ofDebts = openDebts(ledger)
    .flatMap((debt) => {
      const { id, title } = debt;
      const contract = ledger.holders.get(id) ?? null;
      const need = contract ? questionOn(project, id) : ownNeed(project, ledger, debt);
      return need ? [{ id, title, contract, debt: id, ...(need as Need) }] : [];
    })
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const asking = new Set(ofDebts.map(({ contract }) => contract));
  const ofContracts = receipts.reverse().flatMap((receipt) => {
    const { id, title, debt } = receipt;
    const need = !asking.has(id) && needOf(receipt);
    return need ? [{ id, title, contract: id, debt, ...need }] : [];
  });
  const rows = [...ofContracts, ...ofDebts]
    .filter(({ contract }) => !contract || !staffed.has(contract))
    .filter(({ debt }) => !debt || !project.gitDir || !isClaimed(repository(project), debt))
    .sort((a, b) => CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause));
  return { rows: rows.slice(0, limit), total: rows.length };
}

/** A question leaves its contract open, for the work to go on in. */
function questionOn(project: Project, debt: string): ReturnType<typeof ownNeed> {
  const plea = journal(project).get(debtRecords, debt)?.plea;
  return plea && pleaNeed(debt, plea);
}

function needOf(receipt: Receipt): Need | undefined {
  const { id, state, target, lag, held, conflicts, reviewReason } = receipt;
  if (lag) return { cause: "lag", reason: lag, hint: "keiyaku reconcile" };
  if (state !== "delivered") return undefined;
  if (conflicts.length > 0) {
    const reason = `It conflicts with ${target} in ${few(conflicts)}.`;
    return { cause: "conflict", reason, hint: `keiyaku deliver ${id} --materialize-conflict` };
  }
  const lacking = unmet(receipt.requirements);
  const red = lacking.find(({ status }) => status === "unsatisfied");
  if (red) {
    const verdict = red.gate === REVIEWED ? "It was rejected" : `${red.label} failed`;
    const reason = red.summary ? `${verdict}: ${red.summary}` : `${verdict}.`;
    if (asksForRewrites(receipt)) return { cause: "rewrites", reason, hint: `keiyaku diff ${id}` };
    return { cause: "held", reason, hint: `keiyaku status ${id}` };
  }
  if (lacking.some(({ gate }) => gate === REVIEWED)) {
    return { ...reviewNeed(id, reviewReason ?? ""), cause: "review" };
  }
  if (held) return { cause: "held", reason: held, hint: "keiyaku reconcile" };
  // One that only waits for another contract lands with that one.
  const [first] = lacking;
  if (!first) return undefined;
  const hint = first.gate === VERIFIED ? `keiyaku verify ${id}` : `keiyaku attest ${id} ${first.gate} --satisfied`;
  return { cause: "held", reason: `It is delivered and waits for: ${few(lacking.map(({ label }) => label))}.`, hint };
}
