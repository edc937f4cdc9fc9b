// Edits a list in a user's JSONC file. jsonc-parser's own `modify` reformats lines and drops comments beside an entry.
import { createScanner, findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser/lib/esm/main.js";
import { Refusal } from "../../core/refusal.ts";

export function findList(text: string, key: string, path: string): { root: Node; list: Node | undefined } {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\ufeff/, " "), errors, { allowTrailingComma: true });
  const invalid = (why: string): Refusal => new Refusal("invalid-file", `${path} ${why}.`, { about: [path] });
  if (errors[0]) throw invalid(`is not valid JSON at line ${text.slice(0, errors[0].offset).split("\n").length}`);
  if (root?.type !== "object") throw invalid("does not hold a JSON object");
  const list = findNodeAtLocation(root, [key]);
  if (list && list.type !== "array") throw invalid(`has a "${key}" that is not a list`);
  return { root, list };
}

/** Puts `content` first in an object or a list, after the same white space as what was first. */
function prepend(text: string, { offset, children }: Node, content: string): string {
  const rest = text.slice(offset + 1);
  const entry = children?.length ? `${/^\s*/.exec(rest)?.[0]}${content},` : content;
  return text.slice(0, offset + 1) + entry + rest;
}

/** Takes out a node with the comma after it, or else the one before it. */
function cut(text: string, node: Node): string {
  const commaAfter = ({ offset, length }: Node): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(node) ?? (previous && commaAfter(previous));
  const before = text.slice(0, node.offset);
  const gap = before.slice(previous ? previous.offset + previous.length : node.parent?.offset);
  // After a comment, the line break is what ends it.
  const start = gap.includes("//") ? before : before.trimEnd();
  const end = node.offset + node.length;
  if (comma === undefined) return start + text.slice(end);
  if (comma >= end) return start + text.slice(end, comma) + text.slice(comma + 1);
  return start.slice(0, comma) + start.slice(comma + 1) + text.slice(end);
}

export function withEntry(text: string, key: string, entry: string, path: string): string {
  const { root, list } = findList(text, key, path);
  if (list?.children?.some(({ value }) => value === entry)) return text;
  const json = JSON.stringify(entry);
  return list ? prepend(text, list, json) : prepend(text, root, `${JSON.stringify(key)}: [${json}]`);
}

/** A list that held nothing else goes too. */
export function withoutEntry(text: string, key: string, entry: string, path: string): string {
  const { list } = findList(text, key, path);
  const node = list?.children?.find(({ value }) => value === entry);
  if (!list?.parent || !node) return text;
  const alone = text.slice(list.offset + 1, list.offset + list.length - 1).trim().length === node.length;
  return cut(text, alone ? list.parent : node);
}
