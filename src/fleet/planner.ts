import { debtTerms, declaresRegion } from "../contracts/debt-terms.ts";
import { announceDropped, mayRunPlanned } from "../contracts/planned.ts";
import type { Terms } from "../core/contract.ts";
import type { Debt } from "../core/debt.ts";
import { digest } from "../core/digest.ts";
import { type Draft, draftIn, withDraft } from "../core/draft.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";
import { debtFiles, selectDebt } from "../debts/files.ts";
import { findDebt } from "../debts/ledger.ts";
import { rewriteDebtFile, withLedgerLock } from "../debts/write.ts";
import type { Repository } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import type { Executor, Turn } from "./executor.ts";
import type { Fleet } from "./job.ts";
import { type Footing, retryBrief, termsBrief } from "./planner-brief.ts";
import type { Need } from "./verdict.ts";

const TRIES = 2;

export interface Question<Value> {
  key: string;
  worker: string;
  debt: string | null;
  prompt: string;
  /** Refuses an answer that will not do, in words that the planner can act on. */
  read(answer: string): Value | Promise<Value>;
}

/** Asks the planner, and once more with the errors if its answer is refused. */
export async function askPlanner<Value>(
  { repo, executor }: { repo: Repository; executor: Executor },
  { key, worker, debt, prompt: brief, read }: Question<Value>,
): Promise<{ value: Value } | { problems: string } | { turn: Turn }> {
  let prompt = brief;
  for (let attempt = 1; ; attempt++) {
    const order = { key: `${key}/${attempt}`, role: "plan", worker, prompt, debt, contract: null, attempt } as const;
    const turn = await executor.attempt(order, repo.signal);
    if (turn.how !== "answered") return { turn };
    try {
      return { value: await read(turn.answer) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (attempt === TRIES) return { problems: error.message };
      prompt = retryBrief(brief, turn.answer, error.message);
    }
  }
}

export async function footingOf(repo: Repository): Promise<Footing> {
  return { sandboxed: await mayRunPlanned(repo), projectChecks: readSettings(repo).checks };
}

export function runnable(repo: Repository, name: string, draft: Draft, { sandboxed }: Footing): Draft {
  if (sandboxed || draft.checks.length === 0) return draft;
  announceDropped(repo, name);
  return { ...draft, checks: [] };
}

/** Terms as a debt keeps them, whose title is in its front matter. */
export function asBody({ document }: Terms): string {
  return document.slice(document.indexOf("\n")).trim();
}

/** The terms to bind a debt on. One that declares a Region, or any in a run with no planner, gets its own. */
export async function planTerms(
  fleet: Fleet,
  { id }: { id: string },
): Promise<{ document: string; plannedChecks: string[] } | { need: Need } | { turn: Turn }> {
  const { repo } = fleet;
  const worker = fleet.plan.planner;
  const debt = await findDebt(repo, id);
  const own = await debtTerms(debt);
  if (!worker || (await declaresRegion(debt))) return { document: own.document, plannedChecks: [] };
  const footing = await footingOf(repo);
  const asked = await askPlanner(fleet, {
    key: `plan/${id}/${digest(worker, own.document)}`,
    worker,
    debt: id,
    prompt: termsBrief(id, own, footing),
    read: (answer) => withDraft(own, runnable(repo, id, draftIn(answer), footing)),
  });
  if ("turn" in asked) return asked;
  if ("problems" in asked) {
    const reason = `${worker} drafted no valid terms: ${oneLine(asked.problems, 300)}`;
    return { need: { cause: "refused", reason, hint: `keiyaku debt update ${id} --region GLOB` } };
  }
  const { terms, plannedChecks } = asked.value;
  if (plannedChecks.length === 0 || !debt.source?.startsWith("github:")) {
    return { document: terms.document, plannedChecks };
  }
  if (!(await propose(repo, debt, terms, worker))) return planTerms(fleet, debt);
  const reason = "Its checks were drafted from a GitHub issue, which anyone can write, so they wait for you.";
  return { need: { cause: "proposed", reason, hint: `keiyaku debt show ${id}, then keiyaku debt accept ${id}` } };
}

/** Saves a draft in its debt for a person to accept. False if someone edited the debt meanwhile. */
async function propose(repo: Repository, debt: Debt, terms: Terms, planner: string): Promise<boolean> {
  const { file } = selectDebt(debtFiles(repo), debt.id);
  const { changed } = await withLedgerLock(repo, () =>
    rewriteDebtFile(repo, file, ({ body }) => (body === debt.body ? { body: asBody(terms), proposedBy: planner } : {})),
  );
  return changed;
}
