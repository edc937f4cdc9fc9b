import { digest } from "../../core/digest.ts";
import { oneLine } from "../../core/plain.ts";
import type { Item } from "./item.ts";

/** Read by the line, because the Markdown parser's time grows with the square of a list's length. */
export function checklist(text: string): Item[] {
  const items: { item: Item; lines: string[] }[] = [];
  const open: { indent: number; item: Item; lines: string[] }[] = [];
  const uses = new Map<string, number>();
  let closing: RegExp | undefined;
  let heading = "";
  for (const raw of text.split(/\r\n?|\n/)) {
    const line = raw.replace(/^(?: {0,3}> ?)+/, "").replace(/^[ \t]+/, (space) => space.replaceAll("\t", "    "));
    const content = line.trim();
    const indent = line.length - line.trimStart().length;
    if (content && !closing) while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const parent = open.at(-1);
    const box = !closing && /^(?:[-+*]|\d{1,9}[.)])\s+\[([ xX/~-])\]\s+(\S.*)$/.exec(content);
    if (box) {
      const title = oneLine(box[2] ?? "");
      // The words are the id, so that ticking, moving or adding a box changes no other's.
      const key = digest(parent?.item.id ?? "", title.normalize()).slice(0, 12);
      const use = (uses.get(key) ?? 0) + 1;
      uses.set(key, use);
      const lines: string[] = [];
      const item: Item = {
        id: use > 1 ? `${key}-${use}` : key,
        title,
        state: box[1]?.toLowerCase() === "x" ? "done" : box[1] === "-" ? "drop" : "open",
        parent: parent ? [parent.item.id] : [],
        prose: {},
        rest: { heading },
      };
      items.push({ item, lines });
      open.push({ indent, item, lines });
      continue;
    }
    parent?.lines.push(line.slice(Math.min(indent, parent.indent + 2)));
    const fence = /^(?:(?:[-+*]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/.exec(content)?.[1];
    if (closing) closing = closing.test(content) ? undefined : closing;
    else if (fence) closing = new RegExp(`^${fence[0]}{${fence.length},}$`);
    else if (content.startsWith("<!--") && !content.includes("-->")) closing = /-->/;
    else if (/^#{1,6} /.test(line)) heading = oneLine(content.replace(/^#+/, ""), 200);
  }
  return items.map(({ item, lines }) => ({ ...item, prose: { "": lines.join("\n") } }));
}
