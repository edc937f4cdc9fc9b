import { blankDebt } from "../../core/debt.ts";
import { debtText, type FrontValue, termSections } from "../../core/debt-text.ts";
import { fenced, plain } from "../../core/plain.ts";
import { type Item, isRow, type Links, listOf, textOf } from "./item.ts";

export const NESTING_LIMIT = 32;

/** Whatever could be, open or resemble a heading, a fence or raw HTML. */
const STRUCTURE =
  /(?<!\S)#|```|~~~|^[ \t>*+\d.)-]*<|^[ \t>]*[-=]+[ \t]*$|^[^a-z\n]*(?:context|objective|design|region|rewrites|criteria|verification)/im;

/** Text with structure goes in a fence that it cannot close, so none of it is read as a section. */
function prose(value: unknown, alwaysFence: boolean): string {
  const show = (one: unknown): string => textOf(one) || (typeof one === "string" ? "" : JSON.stringify(one));
  const raw = listOf(value).map((one) => (Array.isArray(value) ? `- ${show(one)}` : show(one)));
  const text = plain(raw.join("\n").replace(/\r\n?/g, "\n")).trim();
  return text && (alwaysFence || STRUCTURE.test(text)) ? fenced("text", text) : text;
}

export function nestsTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > NESTING_LIMIT || Object.values(value).some((inner) => nestsTooDeep(inner, depth + 1));
}

function timeOf(value: unknown): string | undefined {
  const text = textOf(value);
  // A time without a zone is read as UTC, so that every machine writes the same file.
  const time = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(/^\S+[ T][\d:.]+$/.test(text) ? `${text}Z` : text)
    : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** The debt file for an item whose links are debt ids by now. */
export function importedText(
  item: Item,
  head: { id: string; title: string; source: string },
  links: Links,
  now: string,
): string {
  const isStrangers = head.source.startsWith("github:");
  const sections = Object.entries({ ...item.prose, Criteria: item.criteria }).map(([name, value]) => [
    name,
    prose(value, isStrangers),
  ]);
  const body = [...sections, ...termSections([], item.checks ?? [])]
    .flatMap(([name, text]) => (text ? (name ? `## ${name}\n\n${text}` : text) : []))
    .join("\n\n");
  const { labels, ...rest } = item.rest;
  const names = listOf(labels).map((label) => (isRow(label) ? JSON.stringify(label) : String(label)));
  const kept = Object.entries(rest).filter(([, value]) => listOf(value).length > 0);
  const createdAt = timeOf(rest.createdAt ?? rest.created_at ?? rest.created_date) ?? now;
  const front = {
    id: head.id,
    title: head.title,
    state: item.state,
    priority: item.priority ?? blankDebt("").priority,
    ...links,
    parent: links.parent[0] ?? null,
    note: "",
    createdAt,
    updatedAt: timeOf(rest.updatedAt ?? rest.updated_at ?? rest.updated_date) ?? createdAt,
    ...item.ranking,
    source: head.source,
    labels: names.length > 0 ? names : undefined,
    // Under one key, no foreign field can pass for one of ours. It is written as JSON.
    imported: kept.length > 0 ? (Object.fromEntries(kept) as unknown as FrontValue) : undefined,
  };
  return debtText(front, body);
}
