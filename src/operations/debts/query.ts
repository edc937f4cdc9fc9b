import * as v from "valibot";
import { parseQuery, QUERY_FIELDS } from "../../core/query.ts";
import { selectDebt } from "../../debts/files.ts";
import { readLedger } from "../../debts/ledger.ts";
import { matcher, SORT_FIELDS, sortDebts } from "../../debts/query.ts";
import { rowOf } from "../../debts/rows.ts";
import { locate } from "../../store/project.ts";
import { field, flag, limit, operation, option } from "../operation.ts";

export default operation({
  summary: "Find debts, open or closed, by their fields and relations",
  details: `Compare with = != < > <= >= or ~ (contains), and join with and, or, not and brackets.
Fields: ${QUERY_FIELDS.join(", ")}.`,
  effect: "read",
  callers: "anyone",
  input: {
    where: option(v.string(), "Such as 'ready and priority <= 1 and title ~ upload'"),
    sort: v.optional(field(v.picklist(SORT_FIELDS), "The field to order by, lowest first"), "priority"),
    reverse: flag("Highest first"),
    limit: limit(),
  },
  cli: { stdin: ["where"] },
  async run({ where, sort, reverse, limit }, context) {
    const ledger = await readLedger(locate(context));
    const all = [...ledger.debts.values()];
    // A debt that has lost its file can be asked about while others still name it.
    const select = (given: string): string =>
      all.some(({ needs, parent }) => parent === given || needs.includes(given))
        ? given
        : selectDebt(ledger.files, given).id;
    const found = where === undefined ? all : all.filter(matcher(ledger, parseQuery(where, select)));
    const rows = sortDebts(found, sort, reverse, limit).map((debt) => rowOf(ledger, debt));
    return { rows, total: found.length, broken: ledger.broken };
  },
});
