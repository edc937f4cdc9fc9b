import { realpathSync, statSync } from "node:fs";
import { oneLine } from "../../core/plain.ts";
import { Refusal } from "../../core/refusal.ts";
import { ifPresent, MEBIBYTE, readText, tooLarge } from "../../system/files.ts";
import { checklist } from "./checklist.ts";
import { FORMATS, type Format, type Item, isRow, listOf, type Skip } from "./item.ts";
import { beads, github, kkachi, ralph, tagsOf, taskmaster } from "./json.ts";

const SIZE_LIMIT = 128 * MEBIBYTE;
const JSON_READERS = { kkachi, beads, taskmaster, ralph, github };

export interface Backlog {
  format: Format;
  /** The real path, unless it was piped. */
  path: string | undefined;
  items: Item[];
}

/** Reads the file or folder at `path`, or else `text`. */
export async function readBacklog(
  from: { path?: string | undefined; text?: string | undefined; format?: Format | undefined },
  skip: Skip,
): Promise<Backlog> {
  const name = from.path ?? "Standard input";
  const refuse = (problem: string): Refusal =>
    new Refusal("invalid-backlog", `${name} ${problem}`, { hint: `The formats are ${FORMATS.join(", ")}.` });
  const stat = from.path === undefined ? undefined : ifPresent(() => statSync(name));
  if (from.path !== undefined && !stat) throw new Refusal("no-file", `There is no file ${name}.`, { about: [name] });
  const path = stat && !stat.isFIFO() && !stat.isSocket() ? realpathSync(name) : undefined;
  if (path && stat?.isDirectory()) {
    if ((from.format ?? "backlog") !== "backlog") throw refuse(`is a folder, but ${from.format} is read from a file.`);
    const { backlog, backlogRoot } = await import("./backlog.ts");
    const root = backlogRoot(path);
    const items = backlog(root, skip);
    if (items.length === 0) throw refuse("has no Backlog.md tasks. For another format, name the file.");
    return { format: "backlog", path: root, items };
  }
  if (from.format === "backlog") throw refuse("is not a folder, as a Backlog.md backlog is.");
  const text = (stat ? readText(name, SIZE_LIMIT) : from.text)?.replace(/^\uFEFF+/, "") ?? "";
  if (text.length > SIZE_LIMIT) throw tooLarge(name, SIZE_LIMIT);
  if (from.format ? from.format === "checklist" : !/\.jsonl?$/i.test(name) && !/^\s*(?:\{|\[\s*[{\]])/.test(text)) {
    const items = checklist(text);
    if (items.length === 0) throw refuse("is not JSON, and has no boxes such as `- [ ] Task`.");
    return { format: "checklist", path, items };
  }
  const { data, isLines } = parseJson(text, refuse);
  const format = (from.format as keyof typeof JSON_READERS | undefined) ?? detect(data, isLines);
  if (!format) throw refuse("is JSON of no known backlog format.");
  const fits =
    format === "ralph"
      ? isRow(data) && Array.isArray(data.userStories)
      : format === "taskmaster"
        ? tagsOf(data).length > 0
        : listOf(data).length === 0 ||
          listOf(data).some(
            (row) =>
              isRow(row) && (format === "github" ? (row.number ?? row.url) : (row.id ?? row._type)) !== undefined,
          );
  if (!fits)
    throw refuse(
      format === "github"
        ? "has no issue numbers. Add number to gh's --json fields."
        : `is not in the ${format} format.`,
    );
  return { format, path, items: JSON_READERS[format](data, skip) };
}

/** One JSON value, or one on each line. */
function parseJson(text: string, refuse: (problem: string) => Refusal): { data: unknown; isLines: boolean } {
  const invalid = (where: string, error: unknown): Refusal =>
    refuse(`is not valid JSON${where}: ${oneLine((error as Error).message, 200)}`);
  try {
    return { data: JSON.parse(text), isLines: false };
  } catch (whole) {
    const data: unknown[] = [];
    for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
      try {
        if (line.trim()) data.push(JSON.parse(line));
      } catch (error) {
        throw data.length > 0 ? invalid(` at line ${at + 1}`, error) : invalid("", whole);
      }
    }
    if (data.length === 0) throw refuse("is empty.");
    return { data, isLines: true };
  }
}

function detect(data: unknown, isLines: boolean): keyof typeof JSON_READERS | undefined {
  if (isRow(data) && Array.isArray(data.userStories)) return "ralph";
  if (tagsOf(data).length > 0) return "taskmaster";
  const rows = listOf(data).filter(isRow);
  const has = (...keys: string[]): boolean => rows.some((row) => keys.some((key) => key in row));
  // GitHub comes first, so that no issue is read as a format whose text is trusted.
  if (has("number", "blockedBy", "body") || rows.some((row) => /\/issues\/\d+$/.test(String(row.url)))) return "github";
  if (has("issue_type", "_type") || ((isLines || isRow(data)) && has("id") && has("title"))) return "beads";
  // Task lists of other tools also have ids, and their links and progress would be misread.
  const isKkachi =
    Array.isArray(data) && (data.length === 0 || has("id")) && !has("passes", "dependencies", "dependsOn");
  return isKkachi ? "kkachi" : undefined;
}
