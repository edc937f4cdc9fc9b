import { join } from "node:path";
import * as v from "valibot";
import type { DebtHead } from "../../core/debt.ts";
import { MODE_HELP } from "../../core/modes.ts";
import { folded } from "../../core/query.ts";
import { readLedger, statusOf } from "../../debts/ledger.ts";
import { rankLedger } from "../../debts/ranking.ts";
import { pageOf, rowOf } from "../../debts/rows.ts";
import { listModes } from "../../loop/modes.ts";
import { locate } from "../../store/project.ts";
import { field, limit, operation, option } from "../operation.ts";

const GROUPS = ["ready", "blocked", "held", "aside", "proposed", "closed"] as const;

export default operation({
  summary: "Find the debts of one status by words, and count the matches of each status",
  details: "Ready debts come in ranked order, with their place among all that are ready.",
  effect: "read",
  callers: "anyone",
  input: {
    words: option(v.string(), "Words that must all be in the title or id"),
    status: v.optional(field(v.picklist(GROUPS), "Which to list"), "ready"),
    mode: option(v.string(), `${MODE_HELP}, or a file's name in .keiyaku/modes`),
    limit: limit(),
  },
  cli: { positional: ["words"] },
  async run({ words = "", status, mode, limit }, context) {
    const project = locate(context);
    const ledger = await readLedger(project);
    const wanted = [...new Set(folded(words).split(/\s+/).filter(Boolean))];
    const counts = { ready: 0, blocked: 0, held: 0, aside: 0, proposed: 0, closed: 0 };
    const found = new Map<string, DebtHead>();
    for (const debt of ledger.debts.values()) {
      const text = wanted.length > 0 ? folded(`${debt.title} ${debt.id}`) : "";
      if (!wanted.every((word) => text.includes(word))) continue;
      const own = statusOf(ledger, debt);
      const group = own === "done" || own === "drop" ? "closed" : own;
      counts[group]++;
      if (group === status) found.set(debt.id, debt);
    }
    const rows =
      status === "ready"
        ? rankLedger(project, ledger, { mode, ...(wanted.length === 0 && { limit }) })
            .rows.flatMap(({ id, score, terms }, at) => {
              const debt = found.get(id);
              return debt ? [{ debt, rank: { place: at + 1, score, terms } }] : [];
            })
            .slice(0, limit)
            .map(({ debt, rank }) => ({ ...rowOf(ledger, debt), rank }))
        : pageOf(ledger, [...found.values()], limit).rows.map((row) => ({ ...row, rank: null }));
    const modes = listModes(join(project.root, ".keiyaku", "modes"));
    return { rows, total: found.size, status, counts, modes, broken: ledger.broken };
  },
});
