import { contracts } from "../core/contract.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { contractById, liveContracts, openContract } from "./find.ts";
import { exclusively } from "./landing.ts";
import { holdIfStranded } from "./placement.ts";
import { type Receipt, receiptOf } from "./receipt.ts";
import { recover } from "./recovery.ts";
import { release, runningCalls } from "./release.ts";

/** Ends a contract without landing it. Its work, committed or not, is kept under a ref. */
export async function abandonContract(repo: Repository, id: string, reason: string): Promise<Receipt> {
  await recover(repo, id);
  await exclusively(
    repo,
    () => {
      if (contractById(repo, id).state === "abandoned") return;
      openContract(repo, id);
      journal(repo).append(contracts, id, { kind: "abandoned", reason });
      for (const other of liveContracts(repo)) if (other.delivery) holdIfStranded(repo, other);
    },
    id,
  );
  // The fact comes first, so no new worker can enter, and the snapshot last, so it has all that these wrote.
  for (const call of await runningCalls(repo, id)) await (await import("../workers/calls.ts")).killCall(repo, call);
  await release(repo, id);
  return receiptOf(contractById(repo, id));
}
