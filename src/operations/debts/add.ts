import * as v from "valibot";
import { type Debt, parsePriority } from "../../core/debt.ts";
import { addDebt } from "../../debts/add.ts";
import { locate } from "../../store/project.ts";
import { field, list, notForWorkers, operation, option } from "../operation.ts";
import { kind, measure, priority } from "./inputs.ts";

/** Reads the debt as binding would, so no way of writing a check gets past. */
async function refuseChecks(debt: Debt): Promise<void> {
  const { checks } = await (await import("../../contracts/debt-terms.ts")).debtTerms(debt);
  if (checks.length > 0) throw notForWorkers("A worker's debt cannot have checks, by --check or in its body.");
}

export default operation({
  summary: "Record a debt",
  details: "--region and --check write the body's Region and Verification, which become the terms when it is bound.",
  effect: "write",
  callers: "worker",
  input: {
    title: field(v.string(), "What is owed, in one line"),
    priority: option(priority, "From 0, the most urgent, to 3 (default 2)"),
    needs: list("Debts that must be closed first"),
    parent: option(v.string(), "The debt that this is part of"),
    supersedes: list("Debts that this replaces"),
    relates: list("Related debts"),
    namespace: option(v.string(), "A folder of the ledger to keep it in"),
    body: option(v.string(), "Markdown"),
    note: option(v.string(), "A short remark"),
    region: list("Globs of the files that the work may change"),
    check: list("Shell commands that pass once the work is done"),
    kind: option(kind, "A fix ranks higher while tests fail (default feature)"),
    impact: option(measure, "How much it is worth (default 1)"),
    effort: option(measure, "How much work it takes (default 1)"),
    risk: option(measure, "How much it could break (default 1)"),
    infoGain: option(measure, "How much it would teach (default 0)"),
  },
  cli: { positional: ["title"], stdin: ["body"] },
  run(input, context, caller) {
    const debt = { ...input, priority: parsePriority(String(input.priority)), proposedBy: caller?.call };
    return addDebt(locate(context), debt, caller && refuseChecks);
  },
});
