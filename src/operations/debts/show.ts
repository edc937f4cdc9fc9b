import { debtRecords } from "../../core/debt-record.ts";
import { bodyOf } from "../../core/debt-text.ts";
import { debtPath, readDebtText, selectDebt } from "../../debts/files.ts";
import { findDebt, openDebts, readLedger } from "../../debts/ledger.ts";
import { rowOf } from "../../debts/rows.ts";
import { journal } from "../../store/journal.ts";
import { locate } from "../../store/project.ts";
import { operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Show a debt, what it waits on and what waits on it",
  effect: "read",
  callers: "anyone",
  input: { id: debtSelector },
  cli: { positional: ["id"] },
  async run(input, context) {
    const project = locate(context);
    const ledger = await readLedger(project);
    const { id, file } = selectDebt(ledger.files, input.id);
    // Only a broken file is parsed again, for its refusal.
    const debt = ledger.debts.get(id) ?? (await findDebt(project, id));
    const record = journal(project).get(debtRecords, id);
    return {
      ...rowOf(ledger, debt),
      blocks: openDebts(ledger)
        .filter(({ needs }) => needs.includes(id))
        .map((waiter) => waiter.id)
        .sort(),
      failures: record?.failures ?? 0,
      aside: record?.aside ?? null,
      plea: record?.plea ?? null,
      settled: record?.settled ?? null,
      path: debtPath(project, file),
      body: bodyOf(readDebtText(project, file)),
    };
  },
});
