import { type Contract, contracts, LIVE } from "../core/contract.ts";
import { selectId } from "../core/ids.ts";
import { Refusal, usage } from "../core/refusal.ts";
import { journal } from "../store/journal.ts";
import type { Project } from "../store/project.ts";

/** The contract that a selector names, or with none the one whose worktree the command was typed in. */
export function findContract(project: Project, selector: string | undefined): Contract {
  const wanted = selector ?? project.here;
  if (wanted === undefined) throw usage("Name a contract, or run this in its worktree.", "keiyaku ls");
  const book = journal(project);
  const exact = book.get(contracts, wanted);
  if (exact) return exact;
  const ids = book.index(contracts).map(({ id }) => id);
  return contractById(project, selectId(ids, wanted, { noun: "contract", list: "keiyaku ls --all" }));
}

export function contractById(project: Project, id: string): Contract {
  const contract = journal(project).get(contracts, id);
  if (!contract) throw new Refusal("not-found", `There is no contract ${id}.`, { hint: "keiyaku ls --all" });
  return contract;
}

/** The contract as it stands now, which must be neither landed nor abandoned. */
export function openContract(project: Project, id: string): Contract {
  const contract = contractById(project, id);
  if (contract.state === "open") return contract;
  throw new Refusal("closed", `${id} is already ${contract.state}.`, { about: [id], hint: `keiyaku history ${id}` });
}

export function liveContracts(project: Project): Contract[] {
  return journal(project).list(contracts, { phases: LIVE });
}
