import * as v from "valibot";
import { DURATION_FORM, parseDuration } from "./duration.ts";
import { didYouMean } from "./nearest.ts";

export const duration = v.pipe(
  v.string(),
  v.check((text) => parseDuration(text) !== undefined, `must be ${DURATION_FORM}`),
);

export const positive = v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(1, "must be at least 1"));

/** An object whose unknown keys are each named, with the nearest known one. */
export function record<const Entries extends v.ObjectEntries>(entries: Entries): v.ObjectSchema<Entries, undefined> {
  return v.objectWithRest(entries, v.never()) as unknown as v.ObjectSchema<Entries, undefined>;
}

/** One sentence for each problem, which starts with the key as `name` spells it. */
export function problems(
  schema: v.GenericSchema,
  issues: readonly v.BaseIssue<unknown>[],
  name: (path: string) => string = (path) => path,
): string[] {
  return issues.map((issue) => {
    const keys = issue.path?.map((step) => String(step.key)) ?? [];
    const subject = keys.length > 0 ? name(keys.join(".")) : "The value";
    if (issue.type === "never") {
      const known = Object.keys(schemaAt(schema, keys.slice(0, -1))?.entries ?? {});
      return `${subject} is unknown.${didYouMean(keys.at(-1) ?? "", known) || ` Known: ${known.join(", ")}.`}`;
    }
    if (issue.received === "undefined") return `${subject} is required.`;
    if (issue.message.startsWith("must ")) return `${subject} ${issue.message}.`;
    if (issue.kind === "schema") return `${subject} must be ${issue.expected}, not ${issue.received.slice(0, 80)}.`;
    return `${subject}: ${issue.message}.`;
  });
}

/** The parts of a valibot schema that flags, help and error messages are read from. */
export interface Shape {
  type: string;
  wrapped?: Shape;
  default?: unknown;
  entries?: Record<string, Shape>;
  item?: Shape;
  value?: Shape;
  options?: readonly unknown[];
  pipe?: readonly { type: string; description?: string }[];
}

export function unwrap(shape: Shape): Shape {
  return shape.wrapped ? unwrap(shape.wrapped) : shape;
}

function schemaAt(schema: v.GenericSchema, keys: string[]): Shape | undefined {
  let shape: Shape | undefined = unwrap(schema as Shape);
  for (const key of keys) {
    const next: Shape | undefined = shape?.entries?.[key] ?? shape?.item ?? shape?.value;
    shape = next && unwrap(next);
  }
  return shape;
}

export function descriptionOf(shape: Shape): string | undefined {
  const own = shape.pipe?.findLast((step) => step.type === "description")?.description;
  return own ?? (shape.wrapped && descriptionOf(shape.wrapped));
}
