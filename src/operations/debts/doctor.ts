import { whyUnbindable } from "../../contracts/debt-terms.ts";
import { examine } from "../../debts/doctor.ts";
import { readLedger } from "../../debts/ledger.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";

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
