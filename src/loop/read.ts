import * as v from "valibot";
import { nearest } from "../core/nearest.ts";
import { Refusal } from "../core/refusal.ts";
import { problems } from "../core/schema.ts";
import { MEBIBYTE, readJson } from "../system/files.ts";

export const SIZE_LIMIT = 64 * MEBIBYTE;
const PROBLEMS_SHOWN = 20;

/** Kkachi's input files are part of the command, so a fault in one exits as a usage error does. */
export function invalidFile(path: string, found: string[]): Refusal {
  const rest = found.length > PROBLEMS_SHOWN ? [`… ${found.length - PROBLEMS_SHOWN} more`] : [];
  const message = [`${path} is not valid:`, ...found.slice(0, PROBLEMS_SHOWN), ...rest].join("\n  ");
  return new Refusal("invalid-file", message, { kind: "usage", about: [path], hint: "Correct the file." });
}

/** A JSON file's content, checked against `schema`. `name` spells a key for errors. */
export function readChecked<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
  name?: (key: string) => string,
): v.InferOutput<Schema> {
  let value: unknown;
  try {
    value = readJson(path, SIZE_LIMIT);
  } catch (error) {
    throw error instanceof Refusal ? invalidFile(path, [error.message.replace(`${path} `, "It ")]) : error;
  }
  if (value === undefined) {
    const hint = path.includes(".kkachi") ? "kkachi init" : undefined;
    throw new Refusal("not-found", `${path} is missing or empty.`, { kind: "usage", about: [path], hint });
  }
  return checked(path, value, schema, name);
}

export function checked<Schema extends v.GenericSchema>(
  path: string,
  value: unknown,
  schema: Schema,
  name?: (key: string) => string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value);
  if (!parsed.success) throw invalidFile(path, problems(schema, parsed.issues, name));
  return parsed.output;
}

/** Unknown keys are the user's own, unless one lies so close to a known key that it was meant to be read. */
export function refuseMisspelt(path: string, value: object, known: string[]): void {
  const found = Object.keys(value).flatMap((key) => {
    const meant = known.includes(key) ? undefined : nearest(key.toLowerCase(), known, key.length > 4 ? 2 : 1);
    return meant ? `${key} is unknown. Did you mean ${meant}?` : [];
  });
  if (found.length > 0) throw invalidFile(path, found);
}
