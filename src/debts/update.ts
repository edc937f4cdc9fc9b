import { bodyOf } from "../core/debt-text.ts";
import { selectId } from "../core/ids.ts";
import { oneLine } from "../core/plain.ts";
import { usage } from "../core/refusal.ts";
import type { Project } from "../store/project.ts";
import { bodyWithTerms, type NewDebt } from "./add.ts";
import { selectDebt } from "./files.ts";
import { type Ledger, readLedger } from "./ledger.ts";
import { type DebtContent, refuseCycles, rewriteDebtFile, withLedgerLock } from "./write.ts";

/** Lists of debts are added to, and their `drop…` twins taken from. An empty `parent` clears it. */
export type DebtEdit = Omit<NewDebt, "title" | "namespace" | "proposedBy"> & { title?: string | undefined } & {
  [Key in "dropNeeds" | "dropSupersedes" | "dropRelates"]?: string[] | undefined;
};

export interface UpdatedDebt {
  id: string;
  title: string;
  /** The fields that now differ. */
  changed: string[];
  /** Contract sections that went with the old body. */
  removed: string[];
  /** A live contract that holds it. */
  contract: string | null;
}

export function updateDebt(project: Project, selector: string, edit: DebtEdit): Promise<UpdatedDebt> {
  return withLedgerLock(project, async () => {
    const ledger = await readLedger(project);
    const { id, file } = selectDebt(ledger.files, selector);
    const { before, changes } = await rewriteDebtFile(project, file, async (debt) => {
      const { priority, note, impact, effort, risk, infoGain } = edit;
      const title = edit.title === undefined ? debt.title : oneLine(edit.title);
      if (!title) throw usage("A debt needs a title.");
      const plain = { title, priority, note, kind: edit.kind?.trim().toLowerCase(), impact, effort, risk, infoGain };
      return {
        ...(plain as Partial<DebtContent>),
        ...relations(ledger, id, debt, edit),
        body: await newBody(debt.body, edit),
      };
    });
    const removed = ["Region", "Rewrites", "Criteria", "Verification"].filter((name) => {
      const heading = new RegExp(`^##? +${name}\\b`, "im");
      return heading.test(before.body) && !heading.test(changes.body ?? before.body);
    });
    const contract = ledger.holders.get(id) ?? null;
    return { id, title: changes.title ?? before.title, changed: Object.keys(changes), removed, contract };
  });
}

function relations(ledger: Ledger, id: string, debt: DebtContent, edit: DebtEdit): Partial<DebtContent> {
  const select = (selector: string): string => selectDebt(ledger.files, selector).id;
  const edited = (key: "needs" | "supersedes" | "relates", drop: string[] = []): string[] => {
    // A debt that has lost its file can still be taken off a list.
    const what = { noun: `entry in its ${key} list`, list: `keiyaku debt show ${id}` };
    const dropped = new Set(drop.map((one) => selectId(debt[key], one.normalize(), what)));
    const added = (edit[key] ?? []).map(select);
    if (added.some((other) => dropped.has(other))) throw usage(`A debt cannot be both added to ${key} and dropped.`);
    if (key !== "needs" && added.includes(id)) throw usage(`A debt cannot name itself in ${key}.`);
    return [...new Set([...debt[key].filter((other) => !dropped.has(other)), ...added])];
  };
  const needs = edited("needs", edit.dropNeeds);
  const parent = edit.parent === undefined ? debt.parent : edit.parent ? select(edit.parent) : null;
  // Only new links count, so that a cycle made by hand can be taken apart and holds up no other edit.
  const old = new Set(debt.needs);
  const fresh = { needs: needs.filter((other) => !old.has(other)), parent: parent === debt.parent ? null : parent };
  refuseCycles(ledger.debts, { ...debt, id, ...fresh });
  return {
    needs,
    parent,
    supersedes: edited("supersedes", edit.dropSupersedes),
    relates: edited("relates", edit.dropRelates),
  };
}

async function newBody(old: string, { body, region = [], check = [] }: DebtEdit): Promise<string> {
  const replaced = [region.length > 0 && "region", check.length > 0 && "verification"].filter(Boolean);
  if (body === undefined && replaced.length === 0) return old;
  let rest = body;
  if (rest === undefined) {
    const { text, sections } = (await import("../core/document.ts")).splitDocument(old);
    const gone = sections.filter(({ heading }) => replaced.includes(heading.name.toLowerCase()));
    rest = gone.reduceRight((kept, { start, end }) => kept.slice(0, start) + kept.slice(end), text);
  }
  // Empty front matter goes first, since a body may itself start with a rule.
  return bodyOf(`---\n---\n${await bodyWithTerms({ body: rest, region, check })}`);
}
