import * as v from "valibot";
import { checkLog } from "../../contracts/check-log.ts";
import { findContract } from "../../contracts/find.ts";
import { positive } from "../../core/schema.ts";
import { locate } from "../../store/project.ts";
import { MEBIBYTE } from "../../system/files.ts";
import { field, operation } from "../operation.ts";
import { contract } from "./inputs.ts";

const bytes = v.pipe(positive, v.maxValue(8 * MEBIBYTE, "must be at most 8 MiB"));

export default operation({
  summary: "Print the end of a check's output, from its newest run",
  effect: "read",
  callers: "anyone",
  input: {
    contract,
    requirement: v.optional(field(v.string(), "The check's position, name or id"), "1"),
    limit: v.optional(field(bytes, "How many bytes to give"), 24_000),
  },
  cli: { positional: ["contract", "requirement"] },
  run: (input, context) => checkLog(findContract(locate(context), input.contract), input.requirement, input.limit),
});
