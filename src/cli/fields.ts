import { descriptionOf, type Shape, unwrap } from "../core/schema.ts";
import type { Operation } from "../operations/operation.ts";

/** An operation's input field as the command line sees it. */
export interface Field {
  key: string;
  /** The flag without its dashes. */
  flag: string;
  /** How help and errors name it: `--dry-run`, or `TITLE` for one given by position. */
  label: string;
  positional: boolean;
  required: boolean;
  many: boolean;
  /** The shape of one value. */
  value: Shape;
  description: string;
  fallback: unknown;
}

export function fieldsOf(operation: Operation): Field[] {
  const order = operation.cli?.positional ?? [];
  const fields = Object.entries(operation.input as Record<string, Shape>).map(([key, shape]): Field => {
    const inner = unwrap(shape);
    const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const positional = order.includes(key);
    return {
      key,
      flag,
      label: positional ? flag.toUpperCase() : `--${flag}`,
      positional,
      required: shape.type !== "optional",
      many: inner.item !== undefined,
      value: inner.item ?? inner,
      description: descriptionOf(shape) ?? "",
      fallback: shape.default,
    };
  });
  return fields.sort((a, b) => order.indexOf(a.key) - order.indexOf(b.key));
}
