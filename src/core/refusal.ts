/** `refused`: the request cannot be met. `usage`: it is malformed. `fault`: the program or the machine failed. */
export type RefusalKind = "refused" | "usage" | "fault";

export const EXIT_CODES: Record<RefusalKind, number> = { refused: 1, usage: 2, fault: 3 };

export interface RefusalData {
  code: string;
  kind: RefusalKind;
  message: string;
  /** The paths or ids concerned. */
  about: string[];
  /** A command that would help, or else a sentence on what to do. */
  hint?: string | undefined;
}

/** The one error that every interface reports. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: string;
  readonly kind: RefusalKind;
  readonly about: string[];
  readonly hint: string | undefined;

  constructor(code: string, message: string, more: Partial<Pick<RefusalData, "kind" | "about" | "hint">> = {}) {
    super(message);
    this.code = code;
    this.kind = more.kind ?? "refused";
    this.about = more.about ?? [];
    this.hint = more.hint;
  }

  toJSON(): RefusalData {
    return { code: this.code, kind: this.kind, message: this.message, about: this.about, hint: this.hint };
  }
}

export function usage(message: string, hint?: string): Refusal {
  return new Refusal("usage", message, { kind: "usage", hint });
}

/** Anything else that was thrown is our fault or the machine's. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Error && error.name === "AbortError") return new Refusal("cancelled", "Cancelled.");
  const refusal = new Refusal("fault", error instanceof Error ? error.message : String(error), { kind: "fault" });
  refusal.cause = error;
  return refusal;
}

export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
