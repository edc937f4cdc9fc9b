export interface Line {
  kind: "added" | "removed" | "same" | "hunk" | "note";
  text: string;
  before?: number;
  after?: number;
}

/** Header lines that say nothing that the file's row does not. A mode other than the usual one stays. */
const PLUMBING = /^(index |--- |\+\+\+ |(new|deleted) file mode 100644$)/;

/** The numbered lines of each file in a patch, in order. The patch may end anywhere. */
export function filesOf(patch: string): Line[][] {
  const files: Line[][] = [];
  let [header, inHunk, before, after] = ["", false, 0, 0];
  for (const text of patch.split("\n")) {
    if (text.startsWith("diff --git ")) {
      // Git writes a file that became a link as two pieces under the same header.
      if (text !== header) files.push([]);
      [header, inHunk] = [text, false];
      continue;
    }
    const lines = files.at(-1);
    if (!lines || !text) continue;
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [inHunk, before, after] = [true, Number(hunk[1]), Number(hunk[2])];
      lines.push({ kind: "hunk", text });
    } else if (!inHunk) {
      if (!PLUMBING.test(text)) lines.push({ kind: "note", text });
    } else if (text[0] === "+") lines.push({ kind: "added", text, after: after++ });
    else if (text[0] === "-") lines.push({ kind: "removed", text, before: before++ });
    else if (text[0] === " ") lines.push({ kind: "same", text, before: before++, after: after++ });
    else lines.push({ kind: "note", text });
  }
  return files;
}
