import { diffContract } from "../contracts/diff.ts";
import { contractById } from "../contracts/find.ts";
import type { Receipt } from "../contracts/receipt.ts";
import { standingOf } from "../contracts/standing.ts";
import { testify } from "../contracts/testify.ts";
import { digest } from "../core/digest.ts";
import { REVIEWED, VERIFIED } from "../core/gates.ts";
import { asRefusal } from "../core/refusal.ts";
import { verdictIn } from "../core/review.ts";
import type { Turn } from "./executor.ts";
import type { Fleet } from "./job.ts";
import { reviewBrief } from "./reviewer-brief.ts";

/** About 25,000 tokens. */
const DIFF_LENGTH = 100_000;

type Undecided = { noVerdict: string } | { turn: Turn };

interface Opinion {
  satisfied: boolean;
  summary: string;
  by: string;
  seen: { commit: string; terms: string };
}

/** An answer with no verdict, or a crash, is worth one more call. */
export async function askReviewer(fleet: Fleet, id: string, rewrites: string[] = []): Promise<Opinion | Undecided> {
  const first = await askOnce(fleet, id, rewrites, 1);
  const muddled = "noVerdict" in first || ("turn" in first && first.turn.how === "failed");
  return muddled ? askOnce(fleet, id, rewrites, 2) : first;
}

async function askOnce(fleet: Fleet, id: string, rewrites: string[], attempt: number): Promise<Opinion | Undecided> {
  const { repo, executor } = fleet;
  const worker = fleet.plan.reviewer;
  if (!worker) return { noVerdict: "No reviewer is named." };
  const contract = contractById(repo, id);
  const [diff, { requirements }] = await Promise.all([
    diffContract(repo, contract, { paths: [], offset: 0, limit: DIFF_LENGTH }),
    standingOf(repo, contract),
  ]);
  const seen = { commit: diff.commit, terms: diff.terms };
  const code = digest(id, seen.terms, seen.commit, worker, ...rewrites);
  const checks = requirements.filter(({ gate }) => gate === VERIFIED);
  const prompt = reviewBrief({ contract, diff, checks, code, rewrites });
  const turn = await executor.attempt(
    { key: `review/${id}/${code}/${attempt}`, role: "review", worker, prompt, debt: contract.debt, contract, attempt },
    repo.signal,
  );
  if (turn.how !== "answered") return { turn };
  const verdict = verdictIn(turn.answer, code);
  if ("noVerdict" in verdict) return { noVerdict: `${worker} gave no verdict: ${verdict.noVerdict}.` };
  return { ...verdict, by: worker, seen };
}

/** Has the reviewer judge a delivery, and records its verdict. A satisfied one may land it. */
export async function review(
  fleet: Fleet,
  { id }: { id: string },
): Promise<{ satisfied: boolean; summary: string; receipt: Receipt } | Undecided> {
  const opinion = await askReviewer(fleet, id);
  if (!("satisfied" in opinion)) return opinion;
  try {
    const receipt = await testify(fleet.repo, id, { gate: REVIEWED, ...opinion });
    return { satisfied: opinion.satisfied, summary: opinion.summary, receipt };
  } catch (error) {
    if (asRefusal(error).code !== "moved") throw error;
    return { noVerdict: `It changed while ${opinion.by} reviewed it.` };
  }
}
