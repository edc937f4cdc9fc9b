import { type Document, type Section, sectionName, splitDocument, within } from "./document.ts";
import { oneLine } from "./plain.ts";
import { Refusal } from "./refusal.ts";

/** Each operation reads the document anew. */
const MAX_OPERATIONS = 100;
const OPERATION = /^(replace|append|add|update|remove) ?: ?(.*)$/i;
const FORMS = 'Write "## Replace: SECTION", or Append, Add, Update or Remove; or a whole document with its "# Title".';

/** A section or one criterion. Its body lies between `bodyStart` and `end`. */
interface Part {
  name: string;
  start: number;
  bodyStart: number;
  end: number;
}

const same = (a: string, b: string): boolean => a.normalize().toLowerCase() === b.normalize().toLowerCase();
const trimmed = (block: string): string => block.replace(/^\s*\n/, "").trimEnd();
const blocks = (...parts: string[]): string => `${parts.map(trimmed).filter(Boolean).join("\n\n")}\n`;

function invalid(problems: string[]): Refusal {
  const message = ["The amendment cannot be applied:", ...problems.slice(0, 30)].join("\n  ");
  return new Refusal("invalid-amendment", message);
}

export function isWholeDocument(amendment: Document): boolean {
  const { sections } = amendment;
  return sections[0]?.heading.depth === 1 && !sections.some(({ heading }) => OPERATION.test(heading.name));
}

/** The document after every operation, in order. All that cannot apply are refused at once. */
export function applyOperations(document: string, amendment: Document): string {
  const { sections, lines } = amendment;
  if (sections.length === 0) throw invalid([`It has no operation. ${FORMS}`]);
  if (sections.length > MAX_OPERATIONS) throw invalid([`It has more than ${MAX_OPERATIONS} operations.`]);
  const stray = lines.slice(0, (sections[0]?.line ?? 1) - 1).findIndex((line) => line.trim() !== "");
  const problems = stray < 0 ? [] : [`line ${stray + 1}: This text belongs to no operation.`];
  const open = amendment.fences.find(({ closed }) => !closed);
  if (open) problems.push(`line ${open.line}: This fence is never closed.`);
  let text = document;
  for (const section of sections) {
    const result = apply(splitDocument(text), section);
    if (typeof result === "string") text = result;
    else problems.push(`line ${section.line}: ${result.problem}`);
  }
  if (problems.length > 0) throw invalid(problems);
  return text;
}

function apply(document: Document, { heading, body }: Section): string | { problem: string } {
  const [, word = "", subject = ""] = OPERATION.exec(heading.name) ?? [];
  if (heading.depth !== 2 || !subject) return { problem: `"${oneLine(heading.name, 60)}" is no operation. ${FORMS}` };
  const verb = word.toLowerCase();
  if ((verb === "remove") !== (body.trim() === "")) {
    return {
      problem: verb === "remove" ? "Remove takes no text: it removes the whole." : `${word} needs text below it.`,
    };
  }
  const { text } = document;
  const splice = (start: number, end: number, ...put: string[]): string =>
    blocks(text.slice(0, start), ...put, text.slice(end));
  const criterion = /^criterion:? (.+)$/i.exec(subject)?.[1];
  const criteria = document.sections.find((one) => one.heading.depth === 2 && same(one.heading.name, "Criteria"));
  const parts = criterion ? criteriaOf(document, criteria) : sectionsOf(document);
  const name = criterion ?? sectionName(subject) ?? subject;
  const [part, twin] = parts.filter((one) => same(one.name, name));
  const noun = `${criterion ? "criterion" : "section"} "${oneLine(name, 60)}"`;
  if (twin) return { problem: `There is more than one ${noun}. Give a whole new document.` };
  if (part) {
    if (verb === "add" && criterion) return { problem: `There is already a ${noun}. Use Update.` };
    if (verb === "remove") return splice(part.start, part.end);
    return splice(verb === "add" || verb === "append" ? part.end : part.bodyStart, part.end, body);
  }
  // Only Add makes a part with a name of its own, since elsewhere that name is more likely a slip.
  const makes = verb === "add" || (!criterion && sectionName(name) && (verb === "append" || verb === "replace"));
  if (!makes) {
    return { problem: `There is no ${noun}. There are: ${parts.map((one) => one.name).join(", ") || "none"}.` };
  }
  if (!criterion) return blocks(text, `## ${name}`, body);
  const end = criteria?.end ?? text.length;
  return splice(end, end, criteria ? "" : "## Criteria", `### ${name}`, body);
}

function sectionsOf({ sections }: Document): Part[] {
  return sections
    .filter(({ heading }) => heading.depth === 2)
    .map(({ heading, start, end }) => ({ name: heading.name, start, bodyStart: heading.end, end }));
}

function criteriaOf({ headings }: Document, criteria: Section | undefined): Part[] {
  if (!criteria) return [];
  const own = headings.filter(within(criteria)).filter(({ depth }) => depth === 3);
  return own.map(({ name, start, end }, at) => ({
    name,
    start,
    bodyStart: end,
    end: own[at + 1]?.start ?? criteria.end,
  }));
}
