import { debtTerms } from "../../contracts/debt-terms.ts";
import type { DebtHead } from "../../core/debt.ts";
import { bodyOf } from "../../core/debt-text.ts";
import { Refusal } from "../../core/refusal.ts";
import { examine } from "../../debts/doctor.ts";
import { readLedger } from "../../debts/ledger.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";

async function whyUnbindable(debt: DebtHead, text: string): Promise<string | undefined> {
  const body = bodyOf(text);
  try {
    // Prose with no heading or fence holds no terms, and reading Markdown is most of the cost.
    if (/#|```|~~~|---|===/.test(body)) await debtTerms({ ...debt, body });
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message.includes(debt.id) ? error.message : `${debt.id}: ${error.message}`;
  }
}

export default operation({
  summary: "Find broken files, missing debts, cycles and terms that would not bind",
  details: "It changes nothing, and exits 1 when it finds a problem.",
  effect: "read",
  callers: "anyone",
  input: { limit: limit() },
  async run({ limit }, context) {
    const project = locate(context);
    const ledger = await readLedger(project);
    const found = await examine(project, ledger, whyUnbindable);
    const rows = found.slice(0, limit).map((one) => ({ ...one, title: ledger.debts.get(one.id)?.title ?? "" }));
    return { rows, total: found.length, checked: ledger.files.size };
  },
  exitCode: ({ total }) => (total > 0 ? 1 : 0),
});
