import type { Page } from "../core/page.ts";
import type { RefusalData } from "../core/refusal.ts";

type Line = string | false | 0 | null | undefined;

/** Joins lines, leaving out whatever is not a string. */
export function lines(...parts: (Line | Line[])[]): string {
  return parts
    .flat()
    .filter((part) => typeof part === "string")
    .join("\n");
}

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

export function columns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** The closing line of a list that was cut, which says how to get the rest. */
export function more({ rows, total }: Page<unknown>): Line {
  return total > rows.length && `… ${total - rows.length} more; add --limit ${total}`;
}

/** The first few of many paths or ids, a line each. */
export function some(items: string[], most = 10): string[] {
  const shown = items.slice(0, most).map((item) => (item.includes("\n") ? JSON.stringify(item) : item));
  return items.length > most ? [...shown, `… ${items.length - most} more; add --json`] : shown;
}

export function renderRefusal({ message, about, hint }: RefusalData): string {
  // A colon promises the whole list, even a path that happens to be part of the message.
  const unnamed = message.endsWith(":") ? about : about.filter((item) => !message.includes(item));
  return lines(
    message,
    some(unnamed).map((item) => `  ${item}`),
    hint && `→ ${hint}`,
  );
}
