import { DEFAULT_TIMEOUT_MS, makeCheck } from "./check.ts";
import type { Check, Shell, Terms } from "./contract.ts";
import { digest } from "./digest.ts";
import { type Document, type Fence, type Problem, type Section, splitDocument, within } from "./document.ts";
import { DURATION_FORM, parseDuration } from "./duration.ts";
import { outlineProblems } from "./outline.ts";
import { oneLine } from "./plain.ts";
import { asRefusal, Refusal } from "./refusal.ts";
import { regionMatcher } from "./region.ts";

const SHELLS: Shell[] = ["bash", "sh", "zsh", "pwsh"];
const MAX_GLOBS = 1000;
const PROBLEMS_SHOWN = 30;

type Report = (line: number, message: string) => void;

/** Where a document came from, when that is not a file of its own. */
export interface Source {
  name: string;
  place(line: number): string;
}

/** Reads a contract document, or refuses it with all its problems at once. */
export function parseTerms(text: string, source?: Source): Terms {
  const document = splitDocument(text);
  const problems = outlineProblems(document);
  const report: Report = (line, message) => problems.push({ line, message });
  const find = (name: string): Section | undefined =>
    document.sections.find(({ heading }) => heading.depth === 2 && heading.name.toLowerCase() === name);

  const title = oneLine(document.headings.find(({ depth }) => depth === 1)?.name ?? "");
  if (!title) report(1, 'There is no title. Start with "# What this contract does".');
  const objective = find("objective");
  if (!objective) report(1, 'There is no "## Objective" section. Say there what the work must achieve.');
  else if (objective.body.trim() === "") report(objective.line, "The Objective is empty.");

  const regionSection = find("region");
  const region = readGlobs(document, regionSection, report);
  if (!regionSection) report(1, 'There is no "## Region" section. List there the paths that the work may change.');
  else if (region.every((glob) => glob.startsWith("!"))) {
    report(regionSection.line, "The Region includes no path. List globs such as src/**, one a line.");
  }
  const rewrites = readGlobs(document, find("rewrites"), report);

  const verification = find("verification");
  const fences = verification ? document.fences.filter(within(verification)) : [];
  if (verification && fences.length === 0) {
    report(verification.line, "The Verification section has no check. Put each script in a ```bash fence.");
  }
  const checks = fences.flatMap((fence) => readCheck(fence, report) ?? []);

  if (problems.length > 0) throw invalid(problems, source);
  const id = digest(
    canonical(document).normalize(),
    region.join("\n"),
    rewrites.join("\n"),
    ...checks.map((check) => check.id),
  );
  return { id, document: document.text, title, region, rewrites, checks };
}

function invalid(problems: Problem[], source?: Source): Refusal {
  const listed = problems
    .sort((a, b) => a.line - b.line)
    .slice(0, PROBLEMS_SHOWN)
    .map(({ line, message }) => `  ${source?.place(line) ?? `line ${line}`}: ${message}`);
  if (problems.length > listed.length) listed.push(`  and ${problems.length - listed.length} more`);
  return new Refusal(
    "invalid-contract",
    [`${source?.name ?? "The document"} is not a valid contract:`, ...listed].join("\n"),
  );
}

/** The text without what editors and habits vary: blank lines, trailing spaces and the spelling of headings. */
function canonical({ text, headings }: Document): string {
  const lines = text.split("\n");
  for (const { depth, name, line, lastLine } of headings) {
    lines.fill("", line, lastLine)[line - 1] = `${"#".repeat(depth)} ${name.toLowerCase()}`;
  }
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}

function readCheck({ info, content, line }: Fence, report: Report): Check | undefined {
  const [language = "", ...options] = info.split(/\s+/);
  const shell = SHELLS.find((name) => name === language.toLowerCase());
  if (!shell) {
    const found = language ? `is marked "${oneLine(language, 40)}"` : "names no shell";
    report(line, `This fence ${found}. A check is one of ${SHELLS.join(", ")}.`);
  }
  let timeoutMs = DEFAULT_TIMEOUT_MS;
  for (const [index, option] of options.entries()) {
    const value = /^timeout=(["']?)(.*)\1$/i.exec(option)?.[2];
    const parsed = parseDuration(value ?? "");
    if (value === undefined || index > 0)
      report(line, `"${oneLine(option, 40)}" is not allowed here. A fence takes one timeout=.`);
    else if (parsed === undefined) report(line, `"${oneLine(option, 40)}" needs ${DURATION_FORM}.`);
    else timeoutMs = parsed;
  }
  const lines = content.split("\n");
  // A script of comments alone would always pass.
  if (lines.every((text) => /^\s*(#|$)/.test(text))) report(line, "This check has no command.");
  const hasText = (text: string): boolean => text.trim() !== "";
  const script = lines.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1).join("\n");
  // Spaces at the end of an inner line can matter to the shell; at the very end, only after a backslash.
  return shell && makeCheck(shell, script.trimEnd().endsWith("\\") ? script : script.trimEnd(), timeoutMs);
}

/** Globs come from the source lines, because to Markdown `*` is a bullet and `- **` a rule. */
function readGlobs(document: Document, section: Section | undefined, report: Report): string[] {
  if (!section) return [];
  const fences = document.fences.filter(within(section));
  const globs = new Set<string>();
  for (let line = section.heading.lastLine + 1; line <= section.lastLine; line++) {
    const fence = fences.find((one) => one.line <= line && line <= one.lastLine);
    const text = (document.lines[line - 1] ?? "").trim().replace(/^(?:[-+*]|\d+[.)])\s+/, "");
    if (/^(#+(\s|$)|```|~~~|-+$|___+$|\*\*\*+$|$)/.test(text)) continue;
    const found = fence ? [text.replace(/\s#\s.*/, "").trim()] : looseGlobs(text.split(" <!--")[0]?.trim() ?? "");
    if (!found && !(fences.length > 0 && /[.:]$/.test(text))) {
      report(line, `"${oneLine(text, 60)}" is not a glob. Write one a line, in backticks if it is an unusual name.`);
    }
    for (const glob of found ?? []) {
      globs.add(glob);
      try {
        regionMatcher([glob]);
      } catch (error) {
        report(line, asRefusal(error).message);
      }
    }
    if (globs.size > MAX_GLOBS) {
      report(line, `There are more than ${MAX_GLOBS} globs. Name folders instead of files.`);
      break;
    }
  }
  return [...globs];
}

/** The globs on a line outside a fence, or undefined for a sentence. */
function looseGlobs(text: string): string[] | undefined {
  // Globs in backticks may share a line, and a remark may follow them.
  const quoted = /^((?:!?`[^`]+`[, ]*)+)(?![, ])[^`]*$/.exec(text)?.[1];
  if (quoted) return [...quoted.matchAll(/(!?)`([^`]+)`/g)].map(([, not, glob]) => `${not}${glob?.trim()}`);
  if (/`|, | [-–—#] |:$|\w\.$|\*\s|^[>"']| \(\D[^(]*\)$/.test(text)) return undefined;
  // Markdown formatters escape these two.
  return [text.replace(/\\([*_])/g, "$1")];
}
