import { findContract } from "../contracts/find.ts";
import { aliases, calls } from "../core/call.ts";
import { type Contract, contracts } from "../core/contract.ts";
import { localName, selectId } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";
import type { Caller } from "./order.ts";

/** The id of the call that an `@alias`, a whole id, a unique prefix or the closing hex names. */
export function findCallId(project: Project, selector: string): string {
  const book = journal(project);
  const known = selector.startsWith("@") ? book.get(aliases, selector)?.call : book.get(calls, selector)?.id;
  if (known) return known;
  const ids = book.index(calls).map(({ id }) => id);
  return selectId(ids, selector, { noun: "call", list: "keiyaku status" });
}

/** The call that a selector names, where it could name a contract too. A contract comes first. */
export function callNamed(project: Project, selector: string | undefined): string | undefined {
  if (!selector || selector.startsWith("kei/")) return undefined;
  if (/^(@|aku\/)/.test(selector)) return findCallId(project, selector);
  const book = journal(project);
  if (book.index(contracts).some(({ id }) => localName(id).startsWith(selector) || id.endsWith(`-${selector}`)))
    return undefined;
  try {
    return findCallId(project, selector);
  } catch (error) {
    if (error instanceof Refusal && error.code === "not-found") return undefined;
    throw error;
  }
}

/** The contract that a call enters: the one named, else the current folder's, else the one in the prompt. */
export function contractToEnter(project: Project, selector: string | undefined, prompt: string): Contract | undefined {
  if (selector !== undefined || project.here) return findContract(project, selector);
  const mentions = new Set(prompt.match(/(?<![\w/.-])kei\/[\p{L}\p{N}\p{M}-]*[\p{L}\p{N}\p{M}]/gu));
  const ids = [...new Set([...mentions].map((mention) => findContract(project, mention).id))];
  if (ids.length < 2) return ids[0] ? findContract(project, ids[0]) : undefined;
  throw new Refusal("ambiguous", `The prompt names ${ids.length} contracts.`, {
    about: ids,
    hint: "Choose one with --contract.",
  });
}

/** The calls with no ending in the journal, in one contract or in all. `currentCall` tells whether one is alive. */
export function listedAsRunning(project: Project, contract: string | undefined): string[] {
  const listed = journal(project).index(calls, { phases: ["running"], owner: contract });
  return listed.map(({ id }) => id).reverse();
}

/** The contract that a verb acts on. A worker gets only its own. */
export function contractFor(project: Project, selector: string | undefined, caller: Caller | undefined): string {
  const { id } = findContract(project, selector ?? caller?.contract ?? undefined);
  if (!caller || id === caller.contract) return id;
  throw new Refusal("not-for-workers", `A worker can act only on its own contract, ${caller.contract}.`, {
    about: [id],
  });
}
