import * as v from "valibot";
import { MEASURE_LIMIT, PRIORITY_FORM, parsePriority } from "../../core/debt.ts";
import { field } from "../operation.ts";

export const debtSelector = field(v.string(), "The debt's id, a unique prefix of it, or its hex");

const MEASURE = `must be a whole number from 0 to ${MEASURE_LIMIT}`;
export const measure = v.pipe(
  v.number(),
  v.integer(MEASURE),
  v.minValue(0, MEASURE),
  v.maxValue(MEASURE_LIMIT, MEASURE),
);

export const priority = v.pipe(
  v.union([v.number(), v.string()]),
  v.check((given) => parsePriority(String(given)) !== undefined, `must be ${PRIORITY_FORM}`),
);

export const kind = v.pipe(v.string(), v.regex(/\S/, "must not be empty"));
