import type { DebtFields } from "../../../core/debt.ts";
import { termSections } from "../../../core/debt-text.ts";

export const MEASURES = { impact: "Impact", effort: "Effort", risk: "Risk", infoGain: "Information gain" };

type Plain = Pick<DebtFields, "title" | "priority" | "kind" | keyof typeof MEASURES>;

/** A debt as its form holds it. The body is `prose`, followed by sections for `region` and `check`. */
export interface Draft extends Plain {
  needs: string[];
  prose: string;
  region: string[];
  check: string[];
}

export interface Edit extends Partial<Plain> {
  needs?: string[];
  dropNeeds?: string[];
  body?: string;
  clearBody?: boolean;
  region?: string[];
  check?: string[];
}

const PLAIN = ["title", "priority", "kind", "impact", "effort", "risk", "infoGain"] as const;
const BODY = ["prose", "region", "check"] as const;

/** A closing section gets a field only if writing the field back gives the same text. Any other stays in the prose. */
export function draftOf(debt: DebtFields & { body: string }): Draft {
  const { title, priority, kind, impact, effort, risk, infoGain, needs } = debt;
  const parts = { prose: debt.body, region: [] as string[], check: [] as string[] };
  for (const name of ["Region", "Verification", "Region"]) {
    const heading = `## ${name}\n\n`;
    const at = `\n${parts.prose}`.lastIndexOf(`\n${heading}`);
    const field = name === "Region" ? "region" : "check";
    if (at < 0 || parts[field].length > 0) continue;
    const text = parts.prose.slice(at + heading.length);
    const blocks = [...text.matchAll(/^(`{3,})\w*\n(.*?)\n\1$/gms)].map(([, , content = ""]) => content);
    const values = field === "region" ? (blocks[0]?.split("\n") ?? []) : blocks;
    if (termSections(values, values).get(name) !== text) continue;
    parts[field] = values;
    parts.prose = parts.prose.slice(0, at).trimEnd();
  }
  return { title, priority, kind, impact, effort, risk, infoGain, needs, ...parts };
}

/** Without the blank lines and empty checks that typing leaves. */
export function tidy(draft: Draft): Draft {
  const filled = (values: string[]): string[] => values.map((value) => value.trim()).filter(Boolean);
  return { ...draft, prose: draft.prose.trimEnd(), region: filled(draft.region), check: filled(draft.check) };
}

function differ(a: Draft, b: Draft, key: keyof Draft): boolean {
  return JSON.stringify(tidy(a)[key]) !== JSON.stringify(tidy(b)[key]);
}

/** The fields that both this form and someone else changed since it was `opened`, to different values. */
export function clashes(opened: Draft, typed: Draft, stored: Draft): (keyof Draft)[] {
  return [...PLAIN, ...BODY].filter(
    (key) => differ(opened, typed, key) && differ(opened, stored, key) && differ(typed, stored, key),
  );
}

/** Only what was changed. A body is replaced whole, so its untouched parts come from the debt as it is `stored` now. */
export function editOf(opened: Draft, typed: Draft, stored: Draft): Edit {
  const changed = (key: keyof Draft): boolean => differ(opened, typed, key);
  const mine = tidy(typed);
  const edit: Edit = Object.fromEntries([...PLAIN, ...BODY.slice(1)].filter(changed).map((key) => [key, mine[key]]));
  const needs = mine.needs.filter((id) => !opened.needs.includes(id));
  const dropNeeds = opened.needs.filter((id) => !mine.needs.includes(id) && stored.needs.includes(id));
  if (needs.length > 0) edit.needs = needs;
  if (dropNeeds.length > 0) edit.dropNeeds = dropNeeds;
  if (!changed("prose") && edit.region?.length !== 0 && edit.check?.length !== 0) return edit;
  const body = changed("prose") ? mine.prose : stored.prose;
  return { region: stored.region, check: stored.check, ...edit, ...(body ? { body } : { clearBody: true }) };
}
