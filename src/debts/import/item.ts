import type { DebtFields } from "../../core/debt.ts";

export const FORMATS = ["kkachi", "beads", "taskmaster", "backlog", "ralph", "checklist", "github"] as const;
export type Format = (typeof FORMATS)[number];
export const LINKS = ["needs", "parent", "supersedes", "relates"] as const;
export type Links = Record<(typeof LINKS)[number], string[]>;
export type Row = Record<string, unknown>;

/** One entry of another tool's backlog. Links hold that tool's ids. */
export interface Item extends Partial<Links> {
  id: string;
  title: string;
  /** The backlog that it belongs to, where the entry itself says so. */
  scope?: string | undefined;
  state: DebtFields["state"];
  priority?: number | undefined;
  ranking?: Record<string, string | number | undefined>;
  /** Text by heading. The empty heading opens the body. */
  prose: Record<string, unknown>;
  criteria?: unknown;
  checks?: string[];
  /** The fields that a debt has no place for. */
  rest: Row;
}

/** Records something that the import leaves out, and why. */
export type Skip = (item: string, reason: string) => void;

export function isRow(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

export function wordOf(value: unknown): string {
  return textOf(value).normalize("NFKC").toLowerCase();
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null || value === "" ? [] : [value];
}

/** A link of an unknown shape stays as its JSON, so that it is reported as dangling. */
export function idsOf(value: unknown): string[] {
  return listOf(value).map((one) => textOf(one) || JSON.stringify(one));
}

/** The entries that are objects with an id. */
export function rowsOf(values: unknown, skip: Skip, key = "id"): Row[] {
  return listOf(values).filter((value, at): value is Row => {
    if (isRow(value) && textOf(value[key])) return true;
    skip((isRow(value) && textOf(value.title)) || `entry ${at + 1}`, `it has no ${key}`);
    return false;
  });
}

export function stateOf(status: unknown): Item["state"] {
  const word = wordOf(status).replace(/[^a-z]/g, "");
  if (/^(done|closed|completed?)$/.test(word)) return "done";
  return /^(cancell?ed|wontdo|wontfix|dropped|rejected|notplanned|duplicate)$/.test(word) ? "drop" : "open";
}

export function priorityOf(value: unknown): number | undefined {
  const digit = /^p?(\d)$/.exec(wordOf(value))?.[1];
  const named = ["critical", "high", "medium", "low"].indexOf(wordOf(value));
  return digit ? Math.min(Number(digit), 3) : named < 0 ? undefined : named;
}
