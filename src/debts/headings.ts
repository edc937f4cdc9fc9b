import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

function wordsOf(node: Nodes): string {
  if ("value" in node) return node.value;
  return "children" in node ? node.children.map(wordsOf).join("") : "";
}

export function headingsOf(markdown: string): { depth: number; text: string }[] {
  return fromMarkdown(markdown).children.flatMap((node) =>
    node.type === "heading" ? [{ depth: node.depth, text: wordsOf(node).trim() }] : [],
  );
}
