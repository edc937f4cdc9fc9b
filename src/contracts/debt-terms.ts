import type { Terms } from "../core/contract.ts";
import type { DebtHead } from "../core/debt.ts";
import { bodyOf } from "../core/debt-text.ts";
import type { Document } from "../core/document.ts";
import { oneLine } from "../core/plain.ts";
import { Refusal } from "../core/refusal.ts";

interface DebtText {
  id: string;
  title: string;
  body: string;
}

function has({ sections }: Document, name: string): boolean {
  return sections.some(({ heading }) => heading.name.toLowerCase() === name);
}

/** Whether the debt's author chose a Region, as opposed to getting `**`. */
export async function declaresRegion(debt: Pick<DebtText, "body">): Promise<boolean> {
  if (!/region/i.test(debt.body)) return false;
  const { splitDocument } = await import("../core/document.ts");
  return has(splitDocument(debt.body), "region");
}

/** The terms that a debt is bound on: its own contract sections, and defaults for the required ones it lacks. */
export async function debtTerms(debt: DebtText): Promise<Terms> {
  const { sectionName, splitDocument } = await import("../core/document.ts");
  const { parseTerms } = await import("../core/terms.ts");
  const title = oneLine(debt.title);
  const body = splitDocument(debt.body);

  // Headings are rewritten in place, so that a problem's line is its line in the body.
  const lines = body.text.split("\n");
  const uses = new Map<string, number>();
  let proseEnd = lines.length;
  for (const [index, { heading }] of body.sections.entries()) {
    const { name, depth, line, lastLine } = heading;
    const isTitle = index === 0 && depth === 1 && name.toLowerCase() === title.toLowerCase();
    const use = (uses.get(name.toLowerCase()) ?? 0) + 1;
    if (!isTitle) {
      uses.set(name.toLowerCase(), use);
      proseEnd = Math.min(proseEnd, line - 1);
    }
    // A contract has one title and no section twice, but prose may have both.
    const repeat = use > 1 && !sectionName(name) ? ` (${use})` : "";
    if (depth === 1 || repeat) lines.fill("", line, lastLine)[line - 1] = isTitle ? "" : `## ${name}${repeat}`;
  }

  const head = [`# ${title.replace(/ #+$/, "$& #")}`, ""];
  if (!has(body, "objective")) {
    head.push("## Objective", "");
    if (lines.slice(0, proseEnd).join("").trim() === "") head.push(title.replace(/^[#`~<]|^[-+*>]/, "\\$&"), "");
  }
  const region = has(body, "region") ? "" : "\n\n## Region\n\n```\n**\n```";
  return parseTerms(`${[...head, ...lines].join("\n").trimEnd()}${region}\n`, {
    name: debt.id,
    place: (line) => (line > head.length ? `line ${line - head.length} of its body` : "its body"),
  });
}

/** Why the text of a debt file would not bind, if so. */
export async function whyUnbindable(debt: DebtHead, text: string): Promise<string | undefined> {
  const body = bodyOf(text);
  try {
    // Prose with no heading or fence holds no terms, and reading Markdown is most of the cost.
    if (/#|```|~~~|---|===/.test(body)) await debtTerms({ ...debt, body });
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message.includes(debt.id) ? error.message : `${debt.id}: ${error.message}`;
  }
}
