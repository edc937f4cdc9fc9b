import { contracts } from "../core/contract.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { tryLock } from "../system/lock.ts";
import { exclusively } from "./landing.ts";
import { placeDependents } from "./placement.ts";
import { releaseClosed, worktreeLock } from "./release.ts";

/** Finishes what a crash left. Every writing verb starts with this, which is one query when there is nothing. */
export async function recover(repo: Repository): Promise<void> {
  const left = journal(repo).index(contracts, { phases: ["binding", "landing", "closing"] });
  if (left.length === 0) return;
  for (const { id } of left.filter(({ phase }) => phase === "binding")) abandonIfOrphaned(repo, id);
  const closed = left.filter(({ phase }) => phase !== "binding").map(({ id }) => id);
  if (closed.length > 0) await exclusively(repo, () => placeDependents(repo, closed));
  await releaseClosed(repo);
}

/** A bind that died never gave its id to anyone. Abandoning it frees its debt. */
function abandonIfOrphaned(repo: Repository, id: string): void {
  const unlock = tryLock(worktreeLock(repo, id));
  if (!unlock) return;
  try {
    const contract = journal(repo).get(contracts, id);
    if (!contract || contracts.phase(contract) !== "binding") return;
    journal(repo).append(contracts, id, { kind: "abandoned", reason: "Its bind was interrupted." });
  } finally {
    unlock();
  }
}
