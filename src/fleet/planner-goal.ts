import { debtTerms } from "../contracts/debt-terms.ts";
import type { Terms } from "../core/contract.ts";
import { splitDocument } from "../core/document.ts";
import { type Proposal, proposalsIn, withDraft } from "../core/draft.ts";
import { randomHex } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import { acceptDebts } from "../debts/accept.ts";
import { addDebt, namespacePrefix } from "../debts/add.ts";
import { openDebts, readLedger } from "../debts/ledger.ts";
import type { Repository } from "../store/project.ts";
import type { Executor } from "./executor.ts";
import { asBody, askPlanner, footingOf, runnable } from "./planner.ts";
import { type Footing, goalBrief } from "./planner-brief.ts";

const OPEN_DEBTS_SHOWN = 100;

export interface GoalRequest {
  goal: string;
  planner: string;
  namespace: string | undefined;
  accept: boolean;
}

export interface PlannedDebt extends Pick<Terms, "title" | "region" | "rewrites"> {
  id: string;
  needs: string[];
  checks: string[];
}

export interface GoalPlan {
  /** Each after all that it needs. */
  rows: PlannedDebt[];
  total: number;
  accepted: boolean;
}

/** Has the planner split a goal into debts. None is saved unless all are valid. */
export async function planGoal(repo: Repository, executor: Executor, request: GoalRequest): Promise<GoalPlan> {
  const { goal, planner, namespace, accept } = request;
  // Whatever can be refused is refused before the planner is paid.
  namespacePrefix(namespace);
  await executor.admit(planner, "plan");
  const footing = await footingOf(repo);
  const open = openDebts(await readLedger(repo)).slice(0, OPEN_DEBTS_SHOWN);
  const prompt = goalBrief(
    goal,
    open.map(({ title }) => title),
    footing,
  );
  const read = (answer: string): Promise<Drafted[]> => draftAll(repo, proposalsIn(answer), footing);
  // Whoever asks again wants another plan, so the key is new each time.
  const question = { key: `goal/${randomHex(16)}`, worker: planner, debt: null, prompt, read };
  const asked = await askPlanner({ repo, executor }, question);
  if ("problems" in asked) throw new Refusal("invalid-plan", `${planner} gave no valid plan:\n${asked.problems}`);
  if ("turn" in asked) {
    throw new Refusal("no-plan", `${planner} gave no plan: ${"reason" in asked.turn ? asked.turn.reason : ""}`);
  }
  const ids = new Map<string, string>();
  const rows: PlannedDebt[] = [];
  for (const { proposal, terms } of asked.value) {
    const needs = proposal.needs.map((title) => ids.get(title) as string);
    const fields = { title: proposal.title, needs, namespace, body: asBody(terms), proposedBy: planner };
    const { id, title } = await addDebt(repo, fields);
    ids.set(proposal.title, id);
    const { region, rewrites, checks } = terms;
    rows.push({ id, title, needs, region, rewrites, checks: checks.map(({ script }) => script) });
  }
  // Only a whole plan is accepted, so no run starts on half of one.
  if (accept) await acceptDebts(repo, [...ids.values()]);
  return { rows, total: rows.length, accepted: accept };
}

interface Drafted {
  proposal: Proposal;
  terms: Terms;
}

async function draftAll(repo: Repository, proposals: Proposal[], footing: Footing): Promise<Drafted[]> {
  const drafted: Drafted[] = [];
  const problems: string[] = [];
  for (const proposal of proposals) {
    const { title, objective: body = "" } = proposal;
    try {
      // A section smuggled in here would pass for the user's own.
      if (splitDocument(body).sections.length > 0) throw new Refusal("invalid-plan", "Its objective has a heading.");
      const own = await debtTerms({ id: "It", title, body });
      drafted.push({ proposal, terms: withDraft(own, runnable(repo, `"${title}"`, proposal, footing)).terms });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(`"${title}": ${error.message}`);
    }
  }
  if (problems.length > 0) throw new Refusal("invalid-plan", problems.join("\n"));
  return drafted;
}
