import { plain } from "./plain.ts";

const SUMMARY_LENGTH = 4000;

/**
 * Reads `VERDICT <code>: satisfied` or `unsatisfied` on an answer's last line. The code follows the commit under
 * review, so no text inside that commit can carry it.
 */
export function verdictIn(
  answer: string,
  code: string,
): { satisfied: boolean; summary: string } | { noVerdict: string } {
  const lines = plain(answer).trimEnd().split("\n");
  const bare = (text: string): string => text.replace(/[*_`]/g, "").trim().toLowerCase();
  const last = lines.findLastIndex((line) => bare(line) !== "");
  const form = `verdict ${code}: ?(satisfied|unsatisfied)`;
  const word = new RegExp(`^${form}\\.?$`).exec(bare(lines[last] ?? ""))?.[1];
  if (!word) return { noVerdict: `its last line is not "VERDICT ${code}:" and then satisfied or unsatisfied` };
  const all = [...bare(lines.join("\n")).matchAll(new RegExp(form, "g"))];
  if (all.some((found) => found[1] !== word)) return { noVerdict: "it gave both verdicts" };
  const reasons = lines.slice(0, last).join("\n").trim();
  const summary = reasons.length > SUMMARY_LENGTH ? `…${reasons.slice(-SUMMARY_LENGTH)}` : reasons;
  return { satisfied: word === "satisfied", summary: summary || "The reviewer gave no reasons." };
}
