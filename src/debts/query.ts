import { DEBT_STATES, type DebtHead } from "../core/debt.ts";
import { firstSources, reversed } from "../core/graph.ts";
import { byCodePoint, firstInOrder } from "../core/order.ts";
import { folded, type Order, parseSpan, type Query, type Relation, type Span } from "../core/query.ts";
import { blockersOf, type Ledger } from "./ledger.ts";

type Test = (debt: DebtHead) => boolean;

export const SORT_FIELDS = ["priority", "state", "title", "id", "created", "updated"] as const;

/** Walks the ledger once for each relation asked about, so that testing a debt does not. */
export function matcher(ledger: Ledger, query: Query): Test {
  switch (query.is) {
    case "and":
    case "or": {
      const tests = query.of.map((part) => matcher(ledger, part));
      return (debt) => tests[query.is === "and" ? "every" : "some"]((test) => test(debt));
    }
    case "not": {
      const test = matcher(ledger, query.of);
      return (debt) => !test(debt);
    }
    case "ready":
      return (debt) => debt.state === "open" && !debt.proposedBy && blockersOf(ledger, debt).length === 0;
    case "blocked":
      return (debt) => debt.state === "open" && blockersOf(ledger, debt).length > 0;
    case "state":
      return ({ state }) => state === query.state;
    case "priority":
      return ({ priority }) => holds(priority, query.order, { from: query.priority, to: query.priority + 1 });
    case "time":
      return (debt) => holds(timeOf(debt[query.field]) ?? Number.NaN, query.order, query.span);
    case "title":
      return ({ title }) => folded(title) === query.title;
    case "contains":
      return (debt) => folded(debt[query.field]).includes(query.part);
    case "related":
      return related(ledger, query.by, query.id);
  }
}

function timeOf(text: string | null): number | undefined {
  return text === null ? undefined : parseSpan(text)?.from;
}

function holds(value: number, order: Order, { from, to }: Span): boolean {
  return {
    "=": value >= from && value < to,
    "<": value < from,
    ">": value >= to,
    "<=": value < to,
    ">=": value >= from,
  }[order];
}

/** With no `id`, matches the debts that have no such relation. */
function related({ debts }: Ledger, by: Relation, id: string | null): Test {
  if (by === "id") return (debt) => debt.id === id;
  if (by === "needs") return ({ needs }) => (id === null ? needs.length === 0 : needs.includes(id));
  if (by === "blocks") {
    const needed = new Set(id === null ? [...debts.values()].flatMap(({ needs }) => needs) : debts.get(id)?.needs);
    return (debt) => needed.has(debt.id) === (id !== null);
  }
  if (by === "parent" || id === null) return ({ parent }) => parent === id;
  const children = childrenIn(debts);
  const below = firstSources(children(id), children);
  return (debt) => below.has(debt.id);
}

export function childrenIn(debts: Ledger["debts"]): (id: string) => string[] {
  return reversed(debts.keys(), (id) => [debts.get(id)?.parent ?? []].flat());
}

/** The first `limit` debts by a field, then by id. Those that lack the field come last either way. */
export function sortDebts(
  debts: DebtHead[],
  field: (typeof SORT_FIELDS)[number],
  reverse: boolean,
  limit: number,
): DebtHead[] {
  const keyOf = (debt: DebtHead): string | number | undefined => {
    if (field === "created" || field === "updated") return timeOf(debt[`${field}At`]);
    return field === "state" ? DEBT_STATES.indexOf(debt.state) : field === "title" ? folded(debt.title) : debt[field];
  };
  const compare = (a: ReturnType<typeof keyOf>, b: ReturnType<typeof keyOf>): number => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return (reverse ? -1 : 1) * (typeof a === "number" ? a - Number(b) : byCodePoint(a, String(b)));
  };
  const keyed = debts.map((debt) => ({ debt, key: keyOf(debt) }));
  const first = firstInOrder(keyed, (a, b) => compare(a.key, b.key) || byCodePoint(a.debt.id, b.debt.id), limit);
  return first.map(({ debt }) => debt);
}
