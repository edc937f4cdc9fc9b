import * as v from "valibot";
import type { Context } from "../core/context.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { positive, problems, record } from "../core/schema.ts";

/** One verb. Flags, help, tool schemas and SDK methods are all derived from this. */
export interface Operation<Entries extends v.ObjectEntries = v.ObjectEntries, Result = unknown> {
  /** One line, without a full stop. */
  summary: string;
  /** More for `--help`. */
  details?: string;
  effect: "read" | "write" | "destructive";
  /** Who may call it. Workers and checks may only call the verbs that say `anyone`. */
  callers: "anyone" | "principal";
  /** Fields in camel case, which become `--kebab-case` flags. */
  input: Entries;
  cli?: {
    /** Fields given by position, in order. A list takes the rest. */
    positional?: string[];
    /** Fields whose argument names a file to read, or `-` for stdin. */
    files?: string[];
    /** Fields whose argument is the text itself, or `-` for stdin. */
    stdin?: string[];
    /** With `--json`, progress goes to stdout as JSON Lines, ahead of the result. */
    streams?: boolean;
  };
  run(input: v.InferOutput<v.ObjectSchema<Entries, undefined>>, context: Context): Result | Promise<Result>;
  /** Nonzero when a result, though complete, is not what was asked for. */
  exitCode?(result: Result): number;
}

export function operation<const Entries extends v.ObjectEntries, Result>(
  definition: Operation<Entries, Result>,
): Operation<Entries, Result> {
  return definition;
}

/** Verbs by name. Each loads on first use, so a command pays only for its own. */
// biome-ignore lint/suspicious/noExplicitAny: a table holds operations of every input and result type
export type Table = Record<string, () => Promise<{ default: Operation<any, any> }>>;

export type ResultOf<Load> = Load extends () => Promise<{ default: { run(...args: never[]): infer Result } }>
  ? Awaited<Result>
  : never;

/** Checks the caller and the input, then runs the verb. Every interface calls through here. */
export async function invoke(
  name: string,
  verb: Operation,
  input: unknown,
  context: Context,
  spell?: (field: string) => string,
): Promise<unknown> {
  if (verb.callers === "principal" && context.env.KEIYAKU_WORKER) {
    throw new Refusal("not-for-workers", `A worker or a check cannot ${name}.`, {
      hint: "Say what you need in your answer.",
    });
  }
  const schema = record(verb.input);
  const parsed = v.safeParse(schema, input);
  if (!parsed.success) throw usage(problems(schema, parsed.issues, spell).join("\n"));
  return verb.run(parsed.output, context);
}

/** A required field with its line of help. */
export function field<Schema extends v.GenericSchema>(schema: Schema, description: string): Schema {
  return v.pipe(schema, v.description(description)) as unknown as Schema;
}

export function option<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<Schema, undefined> {
  return v.optional(field(schema, description));
}

export function flag(description: string): v.OptionalSchema<v.BooleanSchema<undefined>, false> {
  return v.optional(field(v.boolean(), description), false);
}

export function list(description: string): v.OptionalSchema<v.GenericSchema<string[]>, undefined> {
  return option(v.array(v.string()), description);
}

export function limit(fallback = 50): v.OptionalSchema<typeof positive, number> {
  return v.optional(field(positive, "How many rows to give"), fallback);
}
