import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { Refusal } from "./refusal.ts";

const MAX_BYTES = 256 * 1024;
const MAX_LINES = 5000;
/** The Markdown parser's time grows with the square of their number. */
const MAX_MARKS = 2000;
/** How wide the indentation, bullets and quote marks that open a line may be. */
const MAX_NESTING_COLUMNS = 60;

/** Only blocks matter here. Inline syntax would eat the stars of a glob, and can take quadratic time. */
const INLINE =
  "attention autolink characterEscape characterReference codeText definition hardBreakEscape htmlText labelEnd labelStartImage labelStartLink";

export const SECTION_NAMES = ["Context", "Objective", "Design", "Region", "Rewrites", "Criteria", "Verification"];

/** Offsets count into the document's `text`; lines count from 1. */
interface Span {
  start: number;
  end: number;
  line: number;
  lastLine: number;
}

export interface Heading extends Span {
  depth: number;
  name: string;
}

/** An H1 or H2 and everything up to the next one. */
export interface Section extends Span {
  heading: Heading;
  body: string;
}

export interface Fence extends Span {
  /** The opening backticks or tildes. */
  marker: string;
  info: string;
  content: string;
  closed: boolean;
}

export interface Document {
  /** The source with LF line ends and no byte order mark. */
  text: string;
  /** The lines of `text`, with comments blanked. */
  lines: string[];
  sections: Section[];
  /** Of every depth, but not those in a list or quote. */
  headings: Heading[];
  fences: Fence[];
  /** Raw HTML and unclosed comments, inside which Markdown sees no heading or fence. */
  html: Span[];
}

export interface Problem {
  line: number;
  message: string;
}

/** The contract section that a heading names, in any letter case. */
export function sectionName(heading: string): string | undefined {
  return SECTION_NAMES.find((name) => name.toLowerCase() === heading.toLowerCase());
}

export function within(outer: Span): (inner: Span) => boolean {
  return (inner) => inner.start >= outer.start && inner.start < outer.end;
}

export function splitDocument(source: string): Document {
  const text = withinLimits(source);
  const tree = fromMarkdown(text, { extensions: [{ disable: { null: INLINE.split(" ") } }] });
  const lines = text.split("\n");
  const document: Document = { text, lines, sections: [], headings: [], fences: [], html: [] };
  const visit = (node: Nodes, parent?: Nodes): void => {
    const span = spanOf(node);
    if (node.type === "heading" && parent === tree) {
      const name = node.children
        .map((child) => ("value" in child ? child.value : " "))
        .join("")
        .replace(/\s+/g, " ")
        .trim();
      // A rule drawn right under a paragraph is seldom meant to make a heading of it.
      const underline = span.lastLine > span.line ? lines[span.lastLine - 1]?.trim() : undefined;
      const isRule = underline?.[0] === "-" && !sectionName(name) && (underline === "---" || /[/*!]/.test(name));
      if (!isRule) document.headings.push({ ...span, depth: node.depth, name });
    } else if (node.type === "code") {
      const raw = text.slice(span.start, span.end).split("\n");
      const marker = /^(`{3,}|~{3,})/.exec(raw[0] ?? "")?.[0];
      const inside = node.value === "" ? 0 : node.value.split("\n").length;
      const closed = raw.length >= inside + 2 && raw.at(-1)?.includes(marker ?? "") === true;
      const info = `${node.lang ?? ""} ${node.meta ?? ""}`.trim();
      if (marker) document.fences.push({ ...span, marker, info, content: node.value, closed });
    } else if (node.type === "html") {
      const isComment = node.value.trimStart().startsWith("<!--") && node.value.trimEnd().endsWith("-->");
      if (isComment) lines.fill("", span.line - 1, span.lastLine);
      else document.html.push(span);
    } else if ("children" in node) for (const child of node.children) visit(child, node);
  };
  visit(tree);
  const tops = document.headings.filter(({ depth }) => depth <= 2);
  document.sections = tops.map((heading, index) => {
    const next = tops[index + 1] ?? { start: text.length, line: lines.length + 1 };
    const span = { start: heading.start, end: next.start, line: heading.line, lastLine: next.line - 1 };
    return { ...span, heading, body: text.slice(heading.end, next.start) };
  });
  return document;
}

function spanOf({ position }: Nodes): Span {
  const { start, end } = position ?? {};
  return { start: start?.offset ?? 0, end: end?.offset ?? 0, line: start?.line ?? 1, lastLine: end?.line ?? 1 };
}

function withinLimits(source: string): string {
  const refuse = (why: string): never => {
    throw new Refusal("invalid-contract", `The document ${why}.`);
  };
  if (Buffer.byteLength(source) > MAX_BYTES) refuse(`is larger than ${MAX_BYTES / 1024} KiB`);
  const text = source.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
  const lines = text.split("\n");
  if (lines.length > MAX_LINES) refuse(`has more than ${MAX_LINES} lines`);
  const openings = lines.map((line) => /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)))*/.exec(line)?.[0] ?? "");
  const deep = openings.findIndex((opening) => opening.replaceAll("\t", "    ").length > MAX_NESTING_COLUMNS);
  if (deep >= 0) refuse(`nests lists or quotes more than ${MAX_NESTING_COLUMNS} columns deep at line ${deep + 1}`);
  const marks = openings.join("").match(/[-+*>.)]/g)?.length ?? 0;
  if (marks > MAX_MARKS) refuse(`has more than ${MAX_MARKS} list items and quoted lines`);
  if (text.includes("\0")) refuse("has NUL bytes; save it as UTF-8 text");
  return text;
}
