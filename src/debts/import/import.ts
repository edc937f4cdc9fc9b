import { relative } from "node:path";
import { digest } from "../../core/digest.ts";
import { localName, slug } from "../../core/ids.ts";
import { oneLine } from "../../core/plain.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Project } from "../../store/project.ts";
import { tooLarge, writeAtomic } from "../../system/files.ts";
import { namespacePrefix, SIZE_LIMIT } from "../add.ts";
import { debtFiles, debtPath } from "../files.ts";
import { scan } from "../scan.ts";
import { withLedgerLock } from "../write.ts";
import { importedText, NESTING_LIMIT, nestsTooDeep } from "./body.ts";
import { breakCycles } from "./cycles.ts";
import { type Format, type Item, LINKS, type Links, type Skip } from "./item.ts";
import { chooseScope, originsOf, PIPED } from "./origin.ts";
import { type Backlog, readBacklog } from "./read.ts";

export interface Imported {
  format: Format;
  dryRun: boolean;
  added: ({ id: string; title: string; state: Item["state"]; source: string } & Links)[];
  /** How many items were imported before, and are left as they are. */
  existing: number;
  skipped: { item: string; reason: string }[];
}

interface Entry {
  item: Item;
  scope: string;
  head: { id: string; title: string; source: string };
  isNew: boolean;
  links: Links;
}

const TITLE_LIMIT = 300;

export async function importDebts(
  project: Project,
  input: Parameters<typeof readBacklog>[0] & { namespace?: string | undefined; dryRun: boolean },
): Promise<Imported> {
  const skipped: Imported["skipped"] = [];
  const skip: Skip = (item, reason) => skipped.push({ item, reason });
  const prefix = namespacePrefix(input.namespace);
  const backlog = await readBacklog(input, skip);
  const work = async (): Promise<Imported> => {
    const entries = await plan(project, backlog, prefix, skip);
    const fresh = entries.filter(({ isNew }) => isNew);
    const now = new Date().toISOString();
    // Every text is made before any is written, so that a refusal leaves the ledger as it was.
    const texts = fresh.map(({ item, head, links }) => {
      const text = importedText(item, head, links, now);
      if (Buffer.byteLength(text) > SIZE_LIMIT) throw tooLarge(`Item ${oneLine(item.id, 80)}`, SIZE_LIMIT);
      return [`${localName(head.id)}.md`, text] as const;
    });
    for (const [file, text] of input.dryRun ? [] : texts) writeAtomic(debtPath(project, file), text);
    const added = fresh.map(({ item, head, links }) => ({ ...head, state: item.state, ...links }));
    return { format: backlog.format, dryRun: input.dryRun, added, existing: entries.length - fresh.length, skipped };
  };
  return input.dryRun ? work() : withLedgerLock(project, work);
}

/** Gives each item an id of its own. Links to a repeated id lead to its first use. */
function distinct(items: Item[], skip: Skip): Item[] {
  const uses = new Map<string, number>();
  return items.map((item) => {
    if (nestsTooDeep(item))
      throw new Refusal("too-deep", `Item ${oneLine(item.id, 80)} nests more than ${NESTING_LIMIT} deep.`);
    const key = `${item.scope}#${item.id}`;
    const use = (uses.get(key) ?? 0) + 1;
    uses.set(key, use);
    const id = use > 1 ? `${item.id}~${use}` : item.id;
    if (use > 1) skip(item.id, `the id is repeated; this one is imported as ${id}, and links lead to the first`);
    const title = oneLine(item.title, TITLE_LIMIT) || oneLine(item.id, TITLE_LIMIT);
    return {
      ...item,
      id,
      title,
      rest: item.title.length > TITLE_LIMIT ? { ...item.rest, title: item.title } : item.rest,
    };
  });
}

async function plan(project: Project, { format, path, items }: Backlog, prefix: string, skip: Skip): Promise<Entry[]> {
  const files = debtFiles(project);
  const { debts } = await scan(project, files);
  const origins = originsOf(debts.values(), format);
  const name = path ? relative(project.root, path).replaceAll("\\", "/").replaceAll("#", "%23") || "." : PIPED;
  const groups = new Map<string, Item[]>();
  for (const item of distinct(items, skip)) {
    const group = groups.get(item.scope ?? name) ?? [];
    group.push(item);
    groups.set(item.scope ?? name, group);
  }
  // A file that an edit broke, or that lost its `source`, is still known by the end of its name.
  const byEnding = new Map([...files.keys()].map((id) => [id.slice(id.lastIndexOf("-") + 1), id]));
  const ids = new Map<string, string>();
  for (const [scope, known] of origins) for (const [id, debt] of known) ids.set(`${scope}#${id}`, debt.id);
  const entries = [...groups].flatMap(([given, group]) => {
    const scope = chooseScope(given, group, origins, project.root);
    return group.map((item): Entry => {
      const key = `${scope}#${item.id}`;
      const ending = digest(format, key).slice(0, 12);
      const old = ids.get(key) ?? byEnding.get(ending);
      const id = old ?? `debt/${prefix}${slug(item.title)}-${ending}`;
      ids.set(key, id);
      if (item.scope) ids.set(`${given}#${item.id}`, id);
      const links = { needs: [], parent: [], supersedes: [], relates: [] };
      return { item, scope, head: { id, title: item.title, source: `${format}:${key}` }, isNew: !old, links };
    });
  });
  link(entries, (scope, id) => ids.get(`${scope}#${id}`) ?? (format === "github" ? ids.get(id) : undefined), skip);
  return entries;
}

function link(entries: Entry[], find: (scope: string, id: string) => string | undefined, skip: Skip): void {
  const fresh = new Map(entries.flatMap((entry) => (entry.isNew ? [[entry.head.id, entry] as const] : [])));
  for (const kind of LINKS) {
    for (const { item, scope, isNew, links } of entries) {
      for (const target of new Set(item[kind])) {
        const id = find(scope, target);
        const omit = (why: string): void => skip(item.id, `${kind} ${target}: ${why}`);
        if (!isNew) {
          if (id && fresh.has(id)) omit("not added to a debt that was imported before");
        } else if (!id) omit("no such item was imported");
        else if (kind === "parent" && links.parent.length > 0) omit("a debt has one parent");
        else links[kind].push(id);
      }
    }
    if (kind !== "needs" && kind !== "parent") continue;
    const nameOf = (id: string): string => fresh.get(id)?.item.id ?? id;
    breakCycles(new Map([...fresh].map(([id, { links }]) => [id, links[kind]])), (from, to) =>
      skip(nameOf(from), `${kind} ${nameOf(to)}: it would close a cycle`),
    );
  }
}
