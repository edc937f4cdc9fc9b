import { isAlias, isMap, isScalar, isSeq } from "yaml";
import { parseDebt, readFront } from "./format.ts";

const ID_KEYS = /^(?:id|needs|parent|supersedes|relates)$/i;
const PROGRESS = /\b(?:in_progress|on_hold)\b/i;

/** The prefix where a value opens (after any quote or block header), or after a comma within it. */
const PREFIX = /(^(?:["']|[|>].*)?\s*|,\s*)task\//g;

/** A task file as a debt file. Only id prefixes and a progress state change, so every other byte is kept. */
export async function taskAsDebt(text: string, name: string): Promise<{ text: string; reopened: boolean }> {
  const { document, opening, yaml, closing, body } = readFront(text, name);
  const edits = new Map<number, { end: number; source: string }>();
  const resolve = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  const edit = (node: unknown, pattern: RegExp, replacement: string): boolean => {
    if (!isScalar(node) || !node.range) return false;
    const [start, end] = node.range;
    const old = yaml.slice(start, end);
    const source = old.replace(pattern, replacement);
    edits.set(start, { end, source });
    return source !== old;
  };
  let reopened = false;
  for (const pair of isMap(document.contents) ? document.contents.items : []) {
    const key = String(pair.key);
    const value = resolve(pair.value);
    if (key.toLowerCase() === "state") reopened = edit(value, PROGRESS, "open");
    if (!ID_KEYS.test(key)) continue;
    for (const item of isSeq(value) ? value.items : [value]) edit(resolve(item), PREFIX, "$1debt/");
  }
  let front = "";
  let from = 0;
  for (const [start, { end, source }] of [...edits].sort(([a], [b]) => a - b)) {
    front += yaml.slice(from, start) + source;
    from = end;
  }
  const converted = opening + front + yaml.slice(from) + closing + body;
  await parseDebt(converted, name);
  return { text: converted, reopened };
}
