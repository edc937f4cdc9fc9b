import * as v from "valibot";
import { currentStep } from "../../loop/advance.ts";
import { operation, option } from "../operation.ts";

export default operation({
  summary: "Print the id of the task to do, pinned until it is marked; exit 1 when the loop is over",
  effect: "write",
  callers: "worker",
  input: { reply: option(v.string(), "A file of the agent's newest reply, or - for stdin, which ends its iteration") },
  cli: { files: ["reply"] },
  run: ({ reply }, context) => currentStep(context, reply),
});
