import * as v from "valibot";
import { applyOperations } from "./amend.ts";
import type { Terms } from "./contract.ts";
import { splitDocument } from "./document.ts";
import { cycles, describeCycle } from "./graph.ts";
import { fenced, oneLine } from "./plain.ts";
import { plannedNote } from "./planned.ts";
import { Refusal } from "./refusal.ts";
import { namesOurFolder } from "./region.ts";
import { problems, record } from "./schema.ts";
import { parseTerms } from "./terms.ts";

export const MAX_PROPOSALS = 50;
const MAX_ANSWER = 512 * 1024;
const MAX_ITEMS = 100;

const text = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty"));
const line = v.pipe(text, v.regex(/^[^\r\n]*$/, "must be one line"));
const some = (item: v.GenericSchema<string>): v.GenericSchema<string[]> =>
  v.pipe(v.array(item), v.maxLength(MAX_ITEMS, `must have at most ${MAX_ITEMS} items`));

const draftFields = {
  region: v.pipe(some(line), v.minLength(1, "must list a glob")),
  criteria: v.optional(some(text), []),
  checks: v.optional(some(text), []),
  rewrites: v.optional(some(v.pipe(line, v.regex(/^[^!]/, "must not start with !"))), []),
};
const draftSchema = record(draftFields);
const proposalSchema = record({
  title: line,
  objective: v.optional(text),
  needs: v.optional(some(line), []),
  ...draftFields,
});
const planSchema = record({
  debts: v.pipe(
    v.array(proposalSchema),
    v.minLength(1, "must list a debt"),
    v.maxLength(MAX_PROPOSALS, `must have at most ${MAX_PROPOSALS} items`),
  ),
});

/** What a planner adds to a debt's own terms. */
export type Draft = v.InferOutput<typeof draftSchema>;
/** A new debt. `needs` holds the titles of others in the same plan. */
export type Proposal = v.InferOutput<typeof proposalSchema>;

function invalid(...found: string[]): Refusal {
  return new Refusal("invalid-plan", found.slice(0, 30).join("\n"));
}

/** The answer is one JSON object, or its last `json` fence is. */
function read<Schema extends v.GenericSchema>(schema: Schema, answer: string): v.InferOutput<Schema> {
  if (answer.length > MAX_ANSWER) throw invalid(`The answer is longer than ${MAX_ANSWER} characters.`);
  const lines = answer.trim().split(/\r\n?|\n/);
  const start = lines.findLastIndex((one) => /^`{3,} ?json$/i.test(one.trim())) + 1;
  const end = lines.findIndex((one, at) => at >= start && one.trim().startsWith("```"));
  let value: unknown;
  try {
    value = JSON.parse(lines.slice(start, end < 0 ? undefined : end).join("\n"));
  } catch (error) {
    throw invalid(`The answer is no JSON object, alone or in a json fence: ${oneLine((error as Error).message, 200)}`);
  }
  const result = v.safeParse(schema, value);
  if (!result.success) throw invalid(...problems(schema, result.issues));
  return result.output;
}

export function draftIn(answer: string): Draft {
  return read(draftSchema, answer);
}

/** The proposed debts, each after all that it needs. */
export function proposalsIn(answer: string): Proposal[] {
  const { debts } = read(planSchema, answer);
  const byTitle = new Map(debts.map((debt) => [debt.title, debt]));
  const needs = (title: string): string[] => byTitle.get(title)?.needs ?? [];
  const found = [
    ...debts.filter((debt) => byTitle.get(debt.title) !== debt).map(({ title }) => `Two debts are titled "${title}".`),
    ...debts.flatMap(({ title, needs }) =>
      needs
        .filter((other) => !byTitle.has(other))
        .map((other) => `"${title}" needs "${other}", which is no title here.`),
    ),
    ...cycles([...byTitle.keys()], needs).map((cycle) => `These wait for each other: ${describeCycle(cycle)}.`),
  ];
  if (found.length > 0) throw invalid(...found);
  const ordered = new Set<Proposal>();
  const place = (debt: Proposal): void => {
    if (ordered.has(debt)) return;
    for (const title of debt.needs) place(byTitle.get(title) as Proposal);
    ordered.add(debt);
  };
  debts.forEach(place);
  return [...ordered];
}

/** Terms with a draft's Region, and the rest of it after what they say already. Nothing else of them can change. */
export function withDraft(own: Terms, draft: Draft): { terms: Terms; plannedChecks: string[] } {
  const amended = (document: string, operations: Record<string, string>): Terms => {
    const given = Object.entries(operations).filter(([, body]) => body !== "");
    const amendment = splitDocument(given.map(([heading, body]) => `## ${heading}\n\n${body}\n`).join("\n"));
    return parseTerms(applyOperations(document, amendment));
  };
  const terms = amended(own.document, {
    "Replace: Region": fenced("", draft.region.join("\n")),
    "Append: Rewrites": draft.rewrites.length > 0 ? fenced("", draft.rewrites.join("\n")) : "",
    "Append: Criteria": draft.criteria.map((criterion) => `- ${oneLine(criterion)}`).join("\n"),
    "Append: Verification": draft.checks.map((check) => fenced("bash", check)).join("\n\n"),
  });
  if (namesOurFolder(terms.region))
    throw invalid("The Region must not name .keiyaku, which only a person may open up.");
  const theirs = new Set(own.checks.map(({ id }) => id));
  const plannedChecks = [...new Set(terms.checks.map(({ id }) => id).filter((id) => !theirs.has(id)))];
  if (plannedChecks.length === 0) return { terms, plannedChecks };
  return { terms: amended(terms.document, { "Append: Verification": plannedNote(plannedChecks) }), plannedChecks };
}
