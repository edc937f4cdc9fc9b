import { blankDebt, type Debt } from "../core/debt.ts";
import { debtRecords } from "../core/debt-record.ts";
import { bodyOf, debtText, termSections } from "../core/debt-text.ts";
import { randomHex, slug } from "../core/ids.ts";
import { oneLine } from "../core/plain.ts";
import { usage } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import { MEBIBYTE, tooLarge, writeAtomic } from "../system/files.ts";
import { type DebtFiles, debtFiles, debtPath, selectDebt } from "./files.ts";
import { scan } from "./scan.ts";
import { refuseCycles, withLedgerLock } from "./write.ts";

type Optional<Fields> = { [Key in keyof Fields]?: Fields[Key] | undefined };

/** Other debts are named by any selector. `region` holds globs, and `check` shell commands. */
export type NewDebt = { title: string } & Optional<
  Pick<Debt, "priority" | "needs" | "parent" | "supersedes" | "relates" | "note" | "body" | "proposedBy"> &
    Pick<Debt, "kind" | "impact" | "effort" | "risk" | "infoGain"> & {
      namespace: string;
      region: string[];
      check: string[];
    }
>;

/** Leaves room under the limit on reading for what a later rewrite adds. */
export const SIZE_LIMIT = MEBIBYTE / 2;

/** `vet` sees the debt as it would be stored, and may refuse it. */
export async function addDebt(project: Project, input: NewDebt, vet?: (debt: Debt) => Promise<void>): Promise<Debt> {
  const title = oneLine(input.title);
  if (!title) throw usage("A debt needs a title.");
  const stem = `${namespacePrefix(input.namespace)}${slug(title)}`;
  const body = await bodyWithTerms(input);
  return withLedgerLock(project, async () => {
    const files = debtFiles(project);
    const select = (selectors: string[] = []): string[] => [
      ...new Set(selectors.map((one) => selectDebt(files, one).id)),
    ];
    const name = freeName(project, files, stem);
    const blank = blankDebt(title);
    const now = new Date().toISOString();
    const front = {
      id: `debt/${name}`,
      title,
      state: blank.state,
      priority: input.priority ?? blank.priority,
      needs: select(input.needs),
      parent: input.parent ? selectDebt(files, input.parent).id : null,
      supersedes: select(input.supersedes),
      relates: select(input.relates),
      note: input.note ?? "",
      createdAt: now,
      updatedAt: now,
    };
    const { impact, effort, risk, infoGain, proposedBy } = input;
    const optional = Object.entries({
      kind: input.kind?.trim().toLowerCase(),
      impact,
      effort,
      risk,
      infoGain,
      proposedBy,
    });
    const given = Object.fromEntries(optional.filter(([, value]) => value !== undefined));
    const text = debtText({ ...front, ...given }, body);
    if (Buffer.byteLength(text) > SIZE_LIMIT) throw tooLarge("The debt", SIZE_LIMIT);
    const debt = { ...blank, ...front, ...given, body: bodyOf(text), path: debtPath(project, `${name}.md`) };
    // Another file may already name this id, as after a debt was deleted.
    if (debt.needs.length > 0 || debt.parent) refuseCycles((await scan(project, files)).debts, debt);
    await vet?.(debt);
    writeAtomic(debt.path, text);
    return debt;
  });
}

export function namespacePrefix(namespace: string | undefined): string {
  const parts = namespace ? namespace.normalize().replace(/\/$/, "").split("/") : [];
  if (parts.length > 8 || parts.some((part) => !/^(?!\.)[^\s\p{C}\\:*?"<>|]{1,60}$/u.test(part))) {
    throw usage(
      `"${oneLine(namespace ?? "", 80)}" is no namespace. Give up to 8 plain folder names, such as web/auth.`,
    );
  }
  return parts.map((part) => `${part}/`).join("");
}

/** The hex alone selects a debt, so one that no other has is preferred. An id with a past is never reused. */
function freeName(project: Project, files: DebtFiles, stem: string): string {
  const names = [...files.values()];
  for (let tries = 0; ; tries++) {
    const hex = randomHex(tries < 1000 ? 4 : 8);
    const ending = `-${hex}.md`;
    const id = `debt/${stem}-${hex}`;
    if (files.has(id) || (tries < 8 && names.some((name) => name.endsWith(ending)))) continue;
    if (!journal(project).get(debtRecords, id)) return `${stem}-${hex}`;
  }
}

/** The body, followed by sections for the given region and checks. */
export async function bodyWithTerms({
  body = "",
  region = [],
  check = [],
}: Pick<NewDebt, "body" | "region" | "check">): Promise<string> {
  if (Buffer.byteLength(body) > SIZE_LIMIT) throw tooLarge("The body", SIZE_LIMIT);
  if (region.some((glob) => !glob.trim() || /[\r\n]/.test(glob)))
    throw usage("Each region must be one glob on one line.");
  if (check.some((command) => !command.trim())) throw usage("A check must not be empty.");
  // A malformed glob is refused now, while its author is here, and not when the debt is bound.
  if (region.length > 0) (await import("../core/region.ts")).regionMatcher(region);
  const sections = termSections(region, check);
  const parts = [body.trimEnd(), ...[...sections].map(([heading, text]) => `## ${heading}\n\n${text}`)];
  const whole = parts.filter(Boolean).join("\n\n");
  if (!parts[0] || sections.size === 0) return whole;
  const headings = (await import("../core/document.ts"))
    .splitDocument(whole)
    .headings.filter(({ depth }) => depth === 2);
  for (const heading of sections.keys()) {
    const found = headings.filter(({ name }) => name.toLowerCase() === heading.toLowerCase()).length;
    if (found > 1) throw usage(`The body has a ${heading} section already. Give it in one place.`);
    if (found < 1)
      throw usage(`The body leaves a code fence or comment open, which would hide the ${heading} section.`);
  }
  return whole;
}
