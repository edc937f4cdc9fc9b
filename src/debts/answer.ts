import { debtRecords } from "../core/debt-record.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { findDebt } from "./ledger.ts";

/** Records a person's answer to what a worker asked, or gave up over. `run` then resumes the debt. */
export async function answerDebt(
  project: Project,
  selector: string,
  text: string,
): Promise<{ id: string; title: string; question: string }> {
  const answer = text.trim();
  if (!answer) throw usage("The answer is empty.");
  const { id, title, state } = await findDebt(project, selector);
  const facts = journal(project);
  return facts.transaction(() => {
    const plea = state === "open" && facts.get(debtRecords, id)?.plea;
    if (!plea) throw new Refusal("no-question", `${id} has no open question.`, { hint: `keiyaku debt show ${id}` });
    facts.append(debtRecords, id, { kind: "answered", answer });
    return { id, title, question: plea.text };
  });
}
