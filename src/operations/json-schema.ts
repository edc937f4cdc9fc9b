import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Operation } from "./operation.ts";

export interface FieldSchema {
  type: string;
  description?: string | undefined;
  enum?: unknown[] | undefined;
  items?: FieldSchema | undefined;
}

export interface InputSchema {
  type: "object";
  properties: Record<string, FieldSchema>;
  required?: string[] | undefined;
}

/** A verb's input, in the part of JSON Schema that every model's API takes. `invoke` checks the rest. */
export function inputSchemaOf(operation: Operation): InputSchema {
  const { properties = {}, required } = toJsonSchema(v.object(operation.input), { errorMode: "ignore" });
  const fields = Object.entries(properties).map(([key, field]) => [key, portable(field as JsonSchema)]);
  return { type: "object", properties: Object.fromEntries(fields), ...(required?.length ? { required } : {}) };
}

/** Gemini takes neither unions nor choices among numbers, so a union stands as its first member. */
function portable(schema: JsonSchema): FieldSchema {
  const { type, description, enum: choices, items } = { ...(schema.anyOf?.[0] as JsonSchema | undefined), ...schema };
  return {
    type: String(type),
    ...(description && { description }),
    ...(choices && type === "string" && { enum: choices }),
    ...(items && { items: portable(items as JsonSchema) }),
  };
}
