import type { Readable } from "node:stream";

/** Passes a stream's text to `each`, and returns a way to read its last `length` characters. */
export function tailOf(stream: Readable, length: number, each: (text: string) => void): () => string {
  let kept = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    each(text);
    kept += text;
    if (kept.length > 2 * length) kept = kept.slice(-length - 1);
  });
  return () => {
    if (kept.length <= length) return kept.trimEnd();
    const end = kept.slice(-length).replace(/^[\udc00-\udfff]/, "");
    return `… the start is in the call's transcript\n${end.trimEnd()}`;
  };
}
