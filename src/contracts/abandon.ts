import { contracts } from "../core/contract.ts";
import { journal } from "../store/journal.ts";
import type { Repository } from "../store/project.ts";
import { contractById, openContract } from "./find.ts";
import { exclusively } from "./landing.ts";
import { type Receipt, receiptOf } from "./receipt.ts";
import { recover } from "./recovery.ts";
import { release } from "./release.ts";

/** Ends a contract without landing it. Its work, committed or not, is kept under a ref. */
export async function abandonContract(repo: Repository, id: string, reason: string): Promise<Receipt> {
  await recover(repo);
  await exclusively(repo, () => {
    if (contractById(repo, id).state === "abandoned") return;
    openContract(repo, id);
    journal(repo).append(contracts, id, { kind: "abandoned", reason });
  });
  await release(repo, id);
  return receiptOf(contractById(repo, id));
}
