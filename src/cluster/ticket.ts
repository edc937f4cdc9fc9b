// What the coordinator knows of a remote turn, so that a later supervisor takes it up where a dead one left it.
import type { Book } from "../core/book.ts";
import { NO_USAGE, type Usage } from "../core/call.ts";
import type { AttemptInput } from "./attempt-payloads.ts";
import { CLUSTER_REFS } from "./transport.ts";

export const refsOf = (id: string): string => `${CLUSTER_REFS}attempts/${id}/`;

export interface Ticket {
  /** The workflow's. */
  id: string;
  key: string;
  contract: string | null;
  work: AttemptInput["work"];
  /** How much of which run of the activity is recorded here. */
  relayed: { run: number; count: number; usage: Usage };
  /** The call that took its result. */
  takenBy: string | null;
  /** Its workflow has ended and its refs are gone. */
  cleared?: true;
}

type TicketFact =
  | ({ kind: "sent" } & Pick<Ticket, "id" | "work" | "contract">)
  | ({ kind: "relayed" } & Ticket["relayed"])
  | { kind: "taken"; by: string }
  | { kind: "cleared"; id: string };

export const NOTHING_RELAYED: Ticket["relayed"] = { run: 0, count: 0, usage: NO_USAGE };

/** Keyed by an order's key: its latest turn. */
export const tickets: Book<Ticket, TicketFact> = {
  name: "ticket",
  phase: (ticket) => (ticket.cleared ? "cleared" : "out"),
  fold(ticket, fact, key) {
    if (fact.kind === "sent")
      return { id: fact.id, key, contract: fact.contract, work: fact.work, relayed: NOTHING_RELAYED, takenBy: null };
    if (!ticket) throw new Error(`${key} has a ${fact.kind} fact before it was sent.`);
    if (fact.kind === "cleared") return fact.id === ticket.id ? { ...ticket, cleared: true } : ticket;
    if (fact.kind === "taken") return { ...ticket, takenBy: fact.by };
    return { ...ticket, relayed: { run: fact.run, count: fact.count, usage: fact.usage } };
  },
};
