import { basename } from "node:path";
import { type Document, isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, parseDocument } from "yaml";
import { blankDebt, DEBT_STATES, type DebtFields, MEASURE_LIMIT, PRIORITY_FORM, parsePriority } from "../core/debt.ts";
import { bodyOf, splitFrontMatter, yamlValue } from "../core/debt-text.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";

/** A title is looked for this far into a body, which bounds the time spent on Markdown. */
const TITLE_WITHIN = 4096;
const LINE_END = /\r\n?|\n/;

/** What a key must hold, and its value if it does. A list arrives as an array. */
type Reader = [form: string, read: (value: unknown) => unknown];

function scalar(form: string, read: (text: string) => unknown): Reader {
  return [form, (value) => (typeof value === "string" ? read(value) : undefined)];
}

function debtId(text: string): string {
  const id = text.trim().normalize();
  return id.startsWith("debt/") ? id : `debt/${id}`;
}

const words = scalar("text", (text) => text);
const measure = scalar(`a whole number from 0 to ${MEASURE_LIMIT}`, (text) =>
  /^\d+$/.test(text.trim()) && Number(text) <= MEASURE_LIMIT ? Number(text) : undefined,
);
const ids: Reader = [
  "a list of debt ids",
  (value) => {
    const items = typeof value === "string" ? value.split(",") : (value as unknown[]).filter((item) => item !== null);
    if (!items.every((item) => typeof item === "string")) return undefined;
    return [...new Set(items.filter((item) => item.trim()).map(debtId))];
  },
];

const READERS: Record<keyof DebtFields, Reader> = {
  title: scalar("text", (text) => oneLine(text)),
  state: scalar("open, done or drop", (text) => DEBT_STATES.find((state) => state === text.trim().toLowerCase())),
  priority: scalar(PRIORITY_FORM, parsePriority),
  needs: ids,
  parent: scalar("one debt id", debtId),
  supersedes: ids,
  relates: ids,
  note: words,
  kind: scalar("a word", (text) => text.trim().toLowerCase()),
  impact: measure,
  effort: measure,
  risk: measure,
  infoGain: measure,
  proposedBy: words,
  source: words,
  createdAt: words,
  updatedAt: words,
};

/** Keys are known in any letter case, and `info_gain` is `infoGain`. */
function fold(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, "");
}

const KEYS = new Map((Object.keys(READERS) as (keyof DebtFields)[]).map((key) => [fold(key), key]));

interface Front extends NonNullable<ReturnType<typeof splitFrontMatter>> {
  document: Document.Parsed;
  pairs: Map<keyof DebtFields, Pair<ParsedNode, ParsedNode | null>>;
  /** A problem at an offset into the YAML. */
  broken(offset: number, problem: string): Refusal;
}

export function readFront(text: string, name: string): Front {
  const parts = splitFrontMatter(text);
  const broken = (offset: number, problem: string): Refusal => {
    const line = text.slice(0, (parts?.opening.length ?? 0) + offset).split(LINE_END).length;
    return new Refusal("broken-debt", `${name}:${line}: ${problem}`, { about: [name], hint: "Correct the file." });
  };
  if (!parts) throw broken(0, "the front matter has no closing ---.");
  // Every value stays text, so that a title such as 1.10 is read as written.
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false };
  const document = parseDocument(parts.yaml.replace(/\r(?!\n)/g, "\n"), { ...options, customTags: ["null"] });
  const { contents, errors } = document;
  if (errors[0])
    throw broken(errors[0].pos[0], `the front matter is not valid YAML: ${oneLine(errors[0].message, 200)}`);
  if (contents && !isMap(contents)) throw broken(contents.range[0], "the front matter must be lines of key: value.");
  const pairs: Front["pairs"] = new Map();
  for (const pair of contents?.items ?? []) {
    const key = isScalar(pair.key) && KEYS.get(fold(String(pair.key.value)));
    if (key && pairs.has(key)) throw broken(pair.key.range[0], `${key} is given twice.`);
    if (key) pairs.set(key, pair);
  }
  return { ...parts, document, pairs, broken };
}

/** Text, null, or a list of them. Aliases are followed one step, so no file can expand without bound. */
function contentOf(node: unknown, document: Document, inList = false): unknown {
  const target = isAlias(node) && !inList ? node.resolve(document) : node;
  if (isSeq(target) && !inList) return target.items.map((item) => contentOf(item, document, true));
  return isScalar(target) ? target.value : target === null ? null : undefined;
}

/** Reads a debt file's text. `name` is how errors name the file. */
export async function parseDebt(text: string, name: string): Promise<DebtFields> {
  const { document, pairs, broken } = readFront(text, name);
  const fields = blankDebt("");
  for (const [key, pair] of pairs) {
    const content = contentOf(pair.value, document);
    if (content === null || content === "") continue;
    const [form, read] = READERS[key];
    const value = content === undefined ? undefined : read(content);
    const given = typeof content === "string" ? `, not "${oneLine(content, 40)}"` : "";
    if (value === undefined) throw broken(pair.key.range[0], `${key} must be ${form}${given}.`);
    Object.assign(fields, { [key]: value });
  }
  fields.title ||= await headingTitle(bodyOf(text)).catch((error: Error) => {
    throw broken(0, `it has no title, and its body cannot be read for one. ${error.message}`);
  });
  fields.title ||= oneLine(basename(name).slice(0, -".md".length));
  return fields;
}

async function headingTitle(body: string): Promise<string> {
  const { sectionName, splitDocument } = await import("../core/document.ts");
  const { headings } = splitDocument(body.slice(0, TITLE_WITHIN));
  const title = headings.find(({ depth }) => depth === 1) ?? headings[0];
  return title && !sectionName(title.name) ? oneLine(title.name) : "";
}

/** Sets keys by replacing their own characters, so that the rest of the file stays as it was typed. */
export function rewriteDebt(text: string, name: string, changes: Partial<DebtFields>): string {
  const newline = LINE_END.exec(text)?.[0] ?? "\n";
  let rewritten = text;
  for (const [key, value] of Object.entries(changes)) {
    const front = readFront(rewritten, name);
    const rule = `---${newline}`;
    const yaml = withKey(front, key as keyof DebtFields, yamlValue(value), newline);
    rewritten = (front.opening || rule) + yaml + (front.closing || rule) + front.body;
  }
  return rewritten;
}

function withKey({ yaml, pairs, document }: Front, key: keyof DebtFields, value: string, newline: string): string {
  const pair = pairs.get(key);
  if (pair) {
    const from = pair.key.range[1];
    const old = yaml.slice(from, pair.value?.range[1] ?? from).trimEnd();
    return `${yaml.slice(0, from)}: ${value}${yaml.slice(from + old.length)}`;
  }
  const map = document.contents;
  const start = map?.range[0] ?? 0;
  if (isMap(map) && map.flow) return `${yaml.slice(0, start + 1)}${key}: ${value}, ${yaml.slice(start + 1)}`;
  const indent = /^ */.exec(yaml.slice(yaml.lastIndexOf(newline.slice(-1), start) + 1, start))?.[0];
  return `${yaml}${indent}${key}: ${value}${newline}`;
}
