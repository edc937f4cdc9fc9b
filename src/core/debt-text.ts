import { fenced } from "./plain.ts";

const OPENING = /^(?:\s*[\r\n])?---[ \t]*(?:\r\n?|\n)/;
const CLOSING = /(?<=^|[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;

/** A file's text in four parts that join to give it back. Undefined when its front matter never closes. */
export function splitFrontMatter(
  text: string,
): { opening: string; yaml: string; closing: string; body: string } | undefined {
  const opening = OPENING.exec(text)?.[0];
  if (!opening) return { opening: "", yaml: "", closing: "", body: text };
  const rest = text.slice(opening.length);
  const end = CLOSING.exec(rest);
  if (!end) return undefined;
  return { opening, yaml: rest.slice(0, end.index), closing: end[0], body: rest.slice(end.index + end[0].length) };
}

/** The text after the front matter, with Unix line ends. */
export function bodyOf(text: string): string {
  return (splitFrontMatter(text)?.body ?? "")
    .replace(/\r\n?/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
}

export type FrontValue = string | number | null | string[];

const PLAIN = /^(?!(?:null|true|false|yes|no|on|off|y|n)$)[a-z](?:[\w ./()'-]*[\w.)])?$/i;
const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** One line of YAML. JSON is YAML, so writing needs no library; simple words go without their quotes. */
export function yamlValue(value: FrontValue): string {
  if (Array.isArray(value)) return `[${value.map(yamlValue).join(", ")}]`;
  if (typeof value === "string" && (PLAIN.test(value) || TIME.test(value))) return value;
  return JSON.stringify(value).replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function debtText(front: Record<string, FrontValue | undefined>, body: string): string {
  const lines = Object.entries(front).map(([key, value]) =>
    value === undefined ? "" : `${key}: ${yamlValue(value)}\n`,
  );
  return `---\n${lines.join("")}---\n${body && `${body}\n`}`;
}

/** The sections that become a contract's terms, by heading. */
export function termSections(region: string[], checks: string[]): Map<string, string> {
  const sections = new Map<string, string>();
  if (region.length > 0) sections.set("Region", fenced("", region.join("\n")));
  if (checks.length > 0) sections.set("Verification", checks.map((check) => fenced("bash", check)).join("\n\n"));
  return sections;
}
