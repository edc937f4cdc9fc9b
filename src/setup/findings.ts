import { asRefusal } from "../core/refusal.ts";

export interface Finding {
  area: string;
  /** Only a `problem` stops something from working. */
  level: "ok" | "note" | "problem";
  message: string;
  remedy?: string | undefined;
}

export type Observation = Omit<Finding, "area">;

export function fine(message: string): Observation {
  return { level: "ok", message };
}

export function note(message: string, remedy: string): Observation {
  return { level: "note", message, remedy };
}

export function problem(message: string, remedy: string): Observation {
  return { level: "problem", message, remedy };
}

/** Whatever stops an examination is itself what it found. */
export function asProblem(error: unknown): Observation {
  const { message, hint } = asRefusal(error);
  return problem(message, hint ?? "Repair what is named above, then run keiyaku doctor again.");
}
