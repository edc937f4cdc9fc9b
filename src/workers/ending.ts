import { type Call, calls, type Ending } from "../core/call.ts";
import { contracts } from "../core/contract.ts";
import { journal } from "../store/journal.ts";
import { type Project, repository } from "../store/project.ts";
import { withLock } from "../system/lock.ts";

/**
 * Records the ending of a call whose processes are gone. The release of a closed contract keeps the work, then removes
 * the worktree unless a call is running; a call that ended between the two would lose its last edits.
 */
export async function recordEnding(project: Project, id: string, ending: Ending): Promise<Call> {
  const book = journal(project);
  const append = async (): Promise<Call> => book.append(calls, id, { kind: "ended", ...ending });
  const contract = book.get(calls, id)?.contract;
  if (!contract || book.get(contracts, contract)?.state === "open") return append();
  const { worktreeLock } = await import("../contracts/release.ts");
  return withLock(worktreeLock(repository(project), contract), new AbortController().signal, append);
}
