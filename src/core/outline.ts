import { type Document, type Fence, type Problem, SECTION_NAMES, sectionName, within } from "./document.ts";
import { nearest } from "./nearest.ts";
import { oneLine } from "./plain.ts";

/** Real words that happen to lie close to a section's name. */
const ORDINARY = ["content", "contest", "certification", "objection", "resign", "legion"];

/** Sections that the judge acts on. Losing one silently would weaken the contract. */
const BINDING = ["Region", "Rewrites", "Verification"];

function meantSection(heading: string): string | undefined {
  const word = heading.toLowerCase().replace(/[\s\d!-/:-@[-`{-~]/g, "");
  if (ORDINARY.includes(word) || word.length > 16) return undefined;
  const letters = (text: string): string => [...text.toLowerCase()].sort().join("");
  return SECTION_NAMES.find((name) => {
    const swapped = letters(name) === letters(word);
    return nearest(word, [name], name.length > 7 || swapped ? 2 : 1);
  });
}

/** What is wrong with a document's headings and fences, whatever they hold. */
export function outlineProblems(document: Document): Problem[] {
  const { sections, headings, fences, html, lines } = document;
  const problems: Problem[] = [];
  const report = (line: number, message: string): number => problems.push({ line, message });
  const seen = new Set<string>();
  for (const section of sections) {
    const { depth, name, line } = section.heading;
    const key = depth === 1 ? "#" : `## ${name.toLowerCase()}`;
    const shown = `"${"#".repeat(depth)} ${oneLine(name, 60)}"`;
    if (seen.has(key))
      report(line, depth === 1 ? `${shown} is a second title; sections start with ##.` : `${shown} appears twice.`);
    seen.add(key);
    if (depth === 1 || sectionName(name)) continue;
    const hasChecks = /^verif/i.test(name) && fences.some((fence) => within(section)(fence) && /sh\b/.test(fence.info));
    const meant = hasChecks ? "Verification" : meantSection(name);
    if (meant) report(line, `${shown} is not a contract section. Did you mean "## ${meant}"?`);
  }
  const fenceLines = new Set(fences.map(({ line }) => line));
  for (const { depth, name, line, lastLine } of headings) {
    const meant = sectionName(name) ?? "";
    if (depth <= 2 || !BINDING.includes(meant)) continue;
    const next = lines.findIndex((text, index) => index >= lastLine && text.trim() !== "");
    const isListed = meant !== "Verification" && /^\s*[-+*] \S+$/.test(lines[next] ?? "");
    if (isListed || fenceLines.has(next + 1)) report(line, `${meant} must be a second-level heading: "## ${meant}".`);
  }
  const fenced = new Set(
    fences.flatMap(({ line, lastLine }) => Array.from({ length: lastLine - line }, (_, n) => line + n)),
  );
  lines.forEach((text, index) => {
    if (fenced.has(index + 1)) return;
    const meant = sectionName(/^##(\w+)\s*$/.exec(text)?.[1] ?? "");
    if (meant) report(index + 1, `A heading needs a space: "## ${meant}".`);
    if (/^##?[^\S \t]\S/.test(text)) report(index + 1, "This heading has a no-break or wide space. Use a plain one.");
  });
  const judged = sections.filter(({ heading }) => BINDING.includes(sectionName(heading.name) ?? "")).slice(0, 9);
  const isJudged = (span: (typeof html)[number]): boolean => judged.some((section) => within(section)(span));
  for (const fence of fences) {
    const swallows = reopens(fence) && (isJudged(fence) || fence.content.split("\n").some(isSectionLine));
    if (!fence.closed || swallows)
      report(fence.line, `This fence is never closed. End it with a line of ${fence.marker.slice(0, 9)}.`);
  }
  for (const block of html) {
    const hides = (text: string): boolean => isSectionLine(text) || (isJudged(block) && /^\s*(```|~~~)/.test(text));
    if (lines.slice(block.line, block.lastLine).some(hides)) {
      report(block.line, "This HTML hides a heading or fence below it. Close it and leave a blank line after it.");
    }
  }
  return problems;
}

function isSectionLine(text: string): boolean {
  return text.startsWith("## ") && sectionName(text.slice(3).trim()) !== undefined;
}

/** A fence that was left open takes in the next one's opening line and ends at that one's end. */
function reopens({ content, marker }: Fence): boolean {
  return content.split("\n").some((text) => text.startsWith(marker));
}
