import type { Operation } from "../operations/operation.ts";
import { columns, indent, lines } from "../text/layout.ts";
import type { Program } from "../text/programs.ts";
import { type Field, fieldsOf } from "./fields.ts";

const COMMON = "Every command takes --json, -C DIR and --help.";

/** The verbs of a program, or only those that start with `group`. */
export async function overview(program: Program, group = ""): Promise<string> {
  const sections: string[] = [];
  for (const { title, verbs } of program.areas) {
    const chosen = Object.entries(verbs).filter(([name]) => name.startsWith(group));
    const rows = await Promise.all(chosen.map(async ([name, load]) => [name, (await load()).default.summary]));
    if (rows.length > 0) sections.push(title, indent(lines(columns(rows))), "");
  }
  return lines(program.summary, "", `Usage: ${program.name} COMMAND [options]`, "", sections, COMMON);
}

export function verbHelp(command: string, operation: Operation): string {
  const fields = fieldsOf(operation);
  const positions = fields.filter((field) => field.positional);
  const flags = fields.filter((field) => !field.positional);
  const synopsis = positions.map(({ label, many, required }) => {
    const word = many ? `${label}…` : label;
    return required ? word : `[${word}]`;
  });
  const readsStdin = [...(operation.cli?.files ?? []), ...(operation.cli?.stdin ?? [])];
  const rows = [...positions, ...flags].map((field) => {
    const notes = [
      operation.cli?.files?.includes(field.key) && "a file",
      readsStdin.includes(field.key) && "- reads stdin",
      field.fallback !== undefined && field.value.type !== "boolean" && `default ${field.fallback}`,
    ].filter(Boolean);
    return [spelling(field), field.description + (notes.length > 0 ? ` (${notes.join("; ")})` : "")];
  });
  return lines(
    `${operation.summary}.`,
    "",
    ["Usage:", command, ...synopsis, ...(flags.length > 0 ? ["[options]"] : [])].join(" "),
    rows.length > 0 && `\n${indent(lines(columns(rows)))}`,
    operation.details && `\n${operation.details}`,
    "",
    COMMON,
  );
}

function spelling({ positional, label, flag, value, many, fallback }: Field): string {
  if (positional) return label;
  if (value.type === "boolean") return fallback === true ? `--no-${flag}` : label;
  const word = value.type === "picklist" ? value.options?.join("|") : value.type === "number" ? "N" : "VALUE";
  return `${label} ${word}${many ? "…" : ""}`;
}
