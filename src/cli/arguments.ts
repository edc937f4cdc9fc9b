import { parseArgs } from "node:util";
import { didYouMean } from "../core/nearest.ts";
import { usage } from "../core/refusal.ts";
import type { Field } from "./fields.ts";

export interface Arguments {
  input: Record<string, unknown>;
  help: boolean;
  folder: string | undefined;
}

/** Splits off the words that name the verb. Options that every verb has may come before them. */
export function splitVerb(argv: string[], names: string[]): { words: string[]; rest: string[] } {
  const words: string[] = [];
  const rest = [...argv];
  for (let at = 0; at < rest.length && !names.includes(words.join(" ")) && words.length < 2; ) {
    const word = rest[at] ?? "";
    if (word === "help" && words.length === 0) rest[at++] = "--help";
    else if (word.startsWith("-")) at += word === "-C" ? 2 : 1;
    else words.push(...rest.splice(at, 1));
  }
  return { words, rest };
}

/** Reads a verb's arguments. A list takes its values as `--x a b` or as `--x a --x b`. */
export function readArguments(argv: string[], fields: Field[]): Arguments {
  const flags = new Map(fields.filter((field) => !field.positional).map((field) => [field.flag, field]));
  const options = Object.fromEntries(
    [...flags].map(([flag, field]) => [flag, { type: field.value.type === "boolean" ? "boolean" : "string" } as const]),
  );
  const { tokens } = parseArgs({
    args: argv,
    options: { ...options, C: { type: "string", short: "C" } },
    strict: false,
    tokens: true,
  });
  const read: Arguments = { input: {}, help: false, folder: undefined };
  if (tokens.some((token) => token.kind === "option" && ["help", "h"].includes(token.name))) {
    return { ...read, help: true };
  }
  const words: { value: string; after: Field | undefined }[] = [];
  let open: Field | undefined;
  for (const token of tokens) {
    if (token.kind === "positional") words.push({ value: token.value, after: token.value === "-" ? undefined : open });
    else open = undefined;
    if (token.kind !== "option" || token.name === "json") continue;
    const field = flags.get(token.name);
    const negated = flags.get(token.name.replace(/^no-/, ""));
    if (negated?.value.type === "boolean") {
      if (token.value !== undefined) throw usage(`${token.rawName} takes no value.`);
      read.input[negated.key] = field !== undefined;
    } else if (!field && token.name !== "C") {
      const known = [...flags.keys(), "json", "help"].map((flag) => `--${flag}`);
      throw usage(`There is no option ${token.rawName}.${didYouMean(token.rawName, known)}`);
    } else if (token.value === undefined || (!token.inlineValue && /^--[a-z-]+$/.test(token.value))) {
      throw usage(`${token.rawName} needs a value.`);
    } else if (field) {
      assign(read.input, field, token.value);
      open = field.many && !token.inlineValue ? field : undefined;
    } else read.folder = token.value;
  }
  placeWords(
    read.input,
    words,
    fields.filter((field) => field.positional),
  );
  return read;
}

/** Words that follow a list belong to it, except the last ones if a required position would stay empty. */
function placeWords(
  input: Arguments["input"],
  words: { value: string; after: Field | undefined }[],
  positions: Field[],
): void {
  let missing = positions.filter((field) => field.required).length - words.filter((word) => !word.after).length;
  for (const word of words.toReversed()) if (word.after && missing-- > 0) word.after = undefined;
  let spare = words.filter((word) => !word.after).length - positions.filter((field) => field.required).length;
  // An optional position ahead of a required one is filled only when there are words enough for both.
  const open = positions.filter((field) => field.required || spare-- > 0);
  for (const { value, after } of words) {
    const field = after ?? (open[0]?.many ? open[0] : open.shift());
    if (!field) throw usage(`Unexpected argument "${value}". Quote text that has spaces.`);
    assign(input, field, value);
  }
}

function assign(input: Arguments["input"], field: Field, text: string): void {
  const numeric = field.value.type === "number" && text.trim() !== "" && Number.isFinite(Number(text));
  const value = numeric ? Number(text) : text;
  if (!field.many) input[field.key] = value;
  else if (input[field.key]) (input[field.key] as unknown[]).push(value);
  else input[field.key] = [value];
}
