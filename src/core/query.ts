import { DEBT_STATES, type DebtFields, PRIORITY_FORM, parsePriority } from "./debt.ts";
import { didYouMean } from "./nearest.ts";
import { oneLine, plain } from "./plain.ts";
import { Refusal, usage } from "./refusal.ts";

export type Order = "=" | "<" | ">" | "<=" | ">=";
export type Relation = "id" | "parent" | "under" | "needs" | "blocks";

/** Milliseconds from `from` up to but not including `to`. */
export interface Span {
  from: number;
  to: number;
}

/** Every value is checked and converted here, so evaluating a query cannot fail. `!=` is the `not` of `=`. */
export type Query =
  | { is: "and" | "or"; of: Query[] }
  | { is: "not"; of: Query }
  | { is: "ready" | "blocked" }
  | { is: "state"; state: DebtFields["state"] }
  | { is: "priority"; order: Order; priority: number }
  | { is: "time"; field: "createdAt" | "updatedAt"; order: Order; span: Span }
  | { is: "title"; title: string }
  | { is: "contains"; field: "title" | "id"; part: string }
  | { is: "related"; by: Relation; id: string | null };

const LONGEST = 4096;
const DEEPEST = 64;

const SAME = ["=", "!="];
const ORDERED = [...SAME, "<", ">", "<=", ">="];
const OPERATORS = {
  state: SAME,
  priority: ORDERED,
  title: [...SAME, "~"],
  id: [...SAME, "~"],
  parent: SAME,
  under: SAME,
  needs: SAME,
  blocks: SAME,
  ready: SAME,
  blocked: SAME,
  created: ORDERED,
  updated: ORDERED,
};
type Field = keyof typeof OPERATORS;
export const QUERY_FIELDS = Object.keys(OPERATORS) as Field[];

const TOKEN = /(?<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?<word>[^\s()=!<>~"']+)|(?<sign>[=!<>~]+)|\S/gs;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d:?\d\d)?)?$/i;

interface Token {
  kind: "quoted" | "word" | "sign" | "other" | "end";
  text: string;
  at: number;
}

/** The day, minute, second or millisecond that an ISO 8601 time names. It is UTC unless it has a zone. */
export function parseSpan(text: string): Span | undefined {
  const [, day, minute, second, fraction, zone = "Z"] = TIME.exec(text.trim()) ?? [];
  const from = Date.parse(`${day}T${minute ?? "00:00"}${second ?? ":00"}${fraction ?? ""}${zone.toUpperCase()}`);
  // Date.parse takes 30 February for a day in March.
  if (!day || Number.isNaN(from) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return { from, to: from + (fraction ? 1 : second ? 1000 : minute ? 60_000 : 86_400_000) };
}

/** Text as queries compare it. */
export function folded(text: string): string {
  return text.normalize().toLowerCase();
}

/** `select` turns what was typed for a debt into its id, or refuses. */
export function parseQuery(source: string, select: (selector: string) => string): Query {
  if (source.length > LONGEST) throw usage(`A query may have up to ${LONGEST} characters.`);
  const tokens = [...source.matchAll(TOKEN)].map(({ 0: text, index: at, groups }): Token => {
    if (groups?.quoted) return { kind: "quoted", text: text.slice(1, -1).replace(/\\(["'\\])/g, "$1"), at };
    if (/^["']$/.test(text)) throw mistake(source, at, "This quote is never closed.");
    return { kind: groups?.word ? "word" : groups?.sign ? "sign" : "other", text, at };
  });
  let position = 0;
  const peek = (): Token => tokens[position] ?? { kind: "end", text: "", at: source.length };
  const take = (text: string): boolean =>
    peek().kind !== "quoted" && peek().text.toLowerCase() === text && ++position > 0;
  const expected = (what: string, more = ""): Refusal => {
    const { kind, text, at } = peek();
    return mistake(
      source,
      at,
      `Expected ${what}, not ${kind === "end" ? "the end" : `"${oneLine(text, 40)}"`}.${more}`,
    );
  };

  const chain = (is: "and" | "or", depth: number): Query => {
    const of: Query[] = [];
    do of.push(is === "or" ? chain("and", depth) : operand(depth));
    while (take(is));
    return of.length > 1 ? { is, of } : (of[0] as Query);
  };

  const operand = (depth: number): Query => {
    if (depth > DEEPEST) throw mistake(source, peek().at, `A query may nest ${DEEPEST} deep.`);
    if (take("not")) return { is: "not", of: operand(depth + 1) };
    if (!take("(")) return comparison();
    const inner = chain("or", depth + 1);
    if (!take(")")) throw expected('"and", "or" or ")"');
    return inner;
  };

  const comparison = (): Query => {
    const field = QUERY_FIELDS.find(take);
    if (!field)
      throw expected("a field", didYouMean(peek().text, QUERY_FIELDS) || ` Fields: ${QUERY_FIELDS.join(", ")}.`);
    if ((field === "ready" || field === "blocked") && peek().kind !== "sign") return { is: field };
    const operator = OPERATORS[field].find(take);
    if (!operator) throw expected(`one of ${OPERATORS[field].join(" ")} after ${field}`);
    const value = peek();
    if (value.kind !== "word" && value.kind !== "quoted") throw expected(`a value for ${field}`);
    const selectHere = (): string => {
      try {
        return select(value.text);
      } catch (error) {
        throw error instanceof Refusal ? mistake(source, value.at, error.message) : error;
      }
    };
    const query = typed(field, operator === "!=" ? "=" : operator, value, selectHere);
    if (typeof query === "string") throw expected(query);
    position++;
    return operator === "!=" ? { is: "not", of: query } : query;
  };

  const query = chain("or", 0);
  if (peek().kind !== "end") throw expected('"and" or "or"', " Quote a value that has spaces.");
  return query;
}

/** The comparison, or else the form that its value must have. */
function typed(field: Field, operator: string, { kind, text }: Token, select: () => string): Query | string {
  const word = folded(text);
  const order = operator as Order;
  if (operator === "~") return { is: "contains", field: field as "title" | "id", part: word };
  switch (field) {
    case "title":
      return { is: "title", title: word };
    case "state": {
      const state = DEBT_STATES.find((known) => known === word);
      return state ? { is: "state", state } : "open, done or drop";
    }
    case "priority": {
      const priority = parsePriority(text);
      return priority === undefined ? `a priority ${PRIORITY_FORM}` : { is: "priority", order, priority };
    }
    case "ready":
    case "blocked":
      return word === "true" ? { is: field } : word === "false" ? { is: "not", of: { is: field } } : "true or false";
    case "created":
    case "updated": {
      const span = parseSpan(text);
      return span ? { is: "time", field: `${field}At`, order, span } : "a time such as 2026-08-05 or 2026-08-05T11:03Z";
    }
    default:
      return { is: "related", by: field, id: kind === "word" && /^(none|null)$/.test(word) ? null : select() };
  }
}

function mistake(source: string, at: number, problem: string): Refusal {
  const shown = (from: number, to: number): string => plain(source.slice(from, to).replace(/\s/g, " "));
  const before = shown(Math.max(0, at - 40), at);
  return usage(
    `Column ${at + 1} of the query: ${problem}\n  ${before}${shown(at, at + 36)}\n  ${" ".repeat(before.length)}^`,
  );
}
