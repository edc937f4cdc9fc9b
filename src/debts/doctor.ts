import { blankDebt, type DebtHead } from "../core/debt.ts";
import { splitFrontMatter } from "../core/debt-text.ts";
import { cycles, describeCycle } from "../core/graph.ts";
import { nearest } from "../core/nearest.ts";
import { parseSpan } from "../core/query.ts";
import type { Project } from "../store/project.ts";
import { readDebtText } from "./files.ts";
import type { Ledger } from "./ledger.ts";

export interface Finding {
  id: string;
  code: "broken" | "missing" | "cycle" | "time" | "key" | "id" | "terms";
  message: string;
}

const KEYS = Object.keys(blankDebt("")).map((key) => key.toLowerCase());

/** Real words that happen to lie close to a key. */
const ORDINARY = ["date", "stage", "start", "rank", "createdby", "updatedby"];

/** All that hand edits and merges have left wrong. `vet` says why a debt's text would not bind, if so. */
export async function examine(
  project: Project,
  ledger: Ledger,
  vet: (debt: DebtHead, text: string) => Promise<string | undefined>,
): Promise<Finding[]> {
  const { debts, files, broken } = ledger;
  const found = broken.map(({ id, problem }): Finding => ({ id, code: "broken", message: problem }));
  const ids = [...debts.keys()].sort();
  for (const key of ["needs", "parent"] as const) {
    for (const cycle of cycles(ids, (id) => [debts.get(id)?.[key] ?? []].flat())) {
      found.push({ id: cycle[0] as string, code: "cycle", message: `A cycle of ${key}: ${describeCycle(cycle)}.` });
    }
  }
  for (const id of ids) {
    const debt = debts.get(id) as DebtHead;
    const report = (code: Finding["code"], problem: string): number =>
      found.push({ id, code, message: `${id}: ${problem}` });
    for (const key of ["needs", "parent", "supersedes", "relates"] as const) {
      for (const other of [debt[key] ?? []].flat())
        if (!files.has(other)) report("missing", `${key} names ${other}, which has no file.`);
    }
    for (const key of ["createdAt", "updatedAt"] as const) {
      if (debt[key] && !parseSpan(debt[key])) report("time", `${key} is no ISO 8601 time, so queries pass over it.`);
    }
    const text = readDebtText(project, files.get(id) as string);
    for (const [, key = "", value = ""] of splitFrontMatter(text)?.yaml.matchAll(
      /^([\w-]+):[ \t]*["']?([^\s"'#]*)/gm,
    ) ?? []) {
      const word = key.toLowerCase().replace(/[_-]/g, "");
      const meant = !KEYS.includes(word) && !ORDINARY.includes(word) && nearest(word, KEYS, word.length > 5 ? 2 : 1);
      if (meant) report("key", `the key ${key} is not read. Did you mean ${meant}?`);
      if (word === "id" && value.startsWith("debt/") && !id.startsWith(value.normalize())) {
        report("id", `its id key says ${value}, but the path is the id.`);
      }
    }
    const unbindable = debt.state === "open" && (await vet(debt, text));
    if (unbindable) found.push({ id, code: "terms", message: unbindable });
  }
  return found;
}
