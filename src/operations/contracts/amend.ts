import * as v from "valibot";
import { amendContract } from "../../contracts/amend.ts";
import { findContract } from "../../contracts/find.ts";
import { usage } from "../../core/refusal.ts";
import { locate, repository } from "../../store/project.ts";
import { flag, list, operation, option } from "../operation.ts";
import { contract, exitIfHeld, gates } from "./inputs.ts";

/** No id has a dot, or a slash but the one after `kei`. */
const FILE_NAME = /^-$|\.|^(?!kei\/).*[/\\]/;

export default operation({
  summary: "Change a contract's terms, gates or prerequisites",
  details: `The document is a whole new contract, or operations: "## Replace: SECTION", Append, Add, Update or Remove,
each also on "Criterion TITLE". A lone argument is a file if it has a dot or a folder (./terms), and else a contract.`,
  effect: "write",
  callers: "principal",
  input: {
    contract,
    document: option(v.string(), "A whole new contract, or operations on its sections"),
    gates,
    after: list("Contracts that must land first, in place of the present ones"),
    clearAfter: flag("Wait for no other contract"),
  },
  cli: {
    positional: ["contract", "document"],
    files: ["document"],
    arrange: ({ contract, document }) =>
      document === undefined && FILE_NAME.test(String(contract)) ? { contract: undefined, document: contract } : {},
  },
  run({ contract, document, gates, after, clearAfter }, context) {
    if (after && clearAfter) throw usage("Give --after or --clear-after, not both.");
    const repo = repository(locate(context));
    const { id } = findContract(repo, contract);
    if (document === undefined && !gates && !after && !clearAfter) {
      throw usage("Give a document as FILE or - (stdin), or --gates, --after or --clear-after.");
    }
    return amendContract(repo, id, { document, gates, after: clearAfter ? [] : after });
  },
  exitCode: (receipt) => exitIfHeld(receipt),
});
