/** Far above any reply, and it bounds the Markdown parser's work. */
const LONGEST_REPLY = 200_000;

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();
const times = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Whether the reply makes the promise itself, as a sentence that ends a line, and does not just mention it. */
export async function makesPromise(reply: string, promise: string): Promise<boolean> {
  if (reply.length > LONGEST_REPLY || !reply.includes("<promise>")) return false;
  const text = reply.replace(/^\ufeff/, "");
  const { fromMarkdown } = await import("mdast-util-from-markdown");
  let depth = 0;
  for (const block of fromMarkdown(text).children) {
    const start = block.position?.start.offset ?? 0;
    const end = block.position?.end.offset;
    for (const node of block.type === "paragraph" ? block.children : [block]) {
      if (node.type !== "html") continue;
      const at = node.position?.start.offset ?? 0;
      const said = /^<promise>([^<]*)<\/promise>[ \t.]*(?:[\r\n]|$)/.exec(text.slice(at, end))?.[1];
      if (
        depth <= 0 &&
        said !== undefined &&
        squeezed(said) === squeezed(promise) &&
        standsAlone(text.slice(start, at))
      ) {
        return true;
      }
      depth += times(node.value, /<(pre|code|blockquote|q)\b/gi) - times(node.value, /<\/(pre|code|blockquote|q)\b/gi);
      depth = Math.max(depth, 0);
    }
  }
  return false;
}

function standsAlone(before: string): boolean {
  const quoted = times(before, /"/g) % 2 === 1 || times(before, /[“«「]/g) > times(before, /[”»」]/g);
  return !quoted && /(^|[\r\n]|[.!。] )$/.test(before);
}
