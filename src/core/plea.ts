/** A worker's word that it will not finish, or cannot without an answer. */
export interface Plea {
  kind: "give-up" | "question";
  text: string;
}

/** Reads `GIVE UP: reason` or `QUESTION: text` on an answer's last line, also in the emphasis that models add. */
export function pleaIn(answer: string): Plea | undefined {
  const trimmed = answer.trimEnd();
  const line = trimmed.slice(Math.max(trimmed.lastIndexOf("\n"), trimmed.lastIndexOf("\r")) + 1).trim();
  const [head, mark = "", early, word, late] =
    /^([*_`]{0,3})(?=((?:GIVE UP|QUESTION)\1:)?)(GIVE UP|QUESTION)(?:\1:|:(\1)?)/.exec(line) ?? [];
  if (!head) return undefined;
  const rest = line.slice(head.length);
  const wraps = mark !== "" && !early && !late && rest.endsWith(mark);
  const text = (wraps ? rest.slice(0, -mark.length) : rest).trim();
  return { kind: word === "QUESTION" ? "question" : "give-up", text };
}
