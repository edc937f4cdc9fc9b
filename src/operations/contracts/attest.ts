import * as v from "valibot";
import { findContract } from "../../contracts/find.ts";
import { testify } from "../../contracts/testify.ts";
import { locate, repository } from "../../store/project.ts";
import { field, operation } from "../operation.ts";
import { contract, exitIfHeld, verdict, verdictOn } from "./inputs.ts";

export default operation({
  summary: "Record a verdict on a custom gate",
  details: "Like a review, it is about the terms and the exact change, and any edit or amendment makes it stale.",
  effect: "write",
  callers: "principal",
  input: { contract, gate: field(v.string(), "A gate that a group in the settings declares"), ...verdict },
  cli: { positional: ["contract", "gate"], stdin: ["summary"] },
  run(input, context) {
    const given = verdictOn(input.gate, input);
    const repo = repository(locate(context));
    return testify(repo, findContract(repo, input.contract).id, given);
  },
  exitCode: exitIfHeld,
});
