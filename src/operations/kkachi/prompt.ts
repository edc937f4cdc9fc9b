import { currentStep } from "../../loop/advance.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Print the prompt that hands the next task to an agent",
  effect: "write",
  callers: "worker",
  input: {},
  run: (_input, context) => currentStep(context),
});
