import { currentStep } from "../../loop/advance.ts";
import { oneTaskContract } from "../../setup/hosts/skills.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Print the prompt that hands the next task to an agent",
  effect: "write",
  callers: "worker",
  input: {},
  async run(_input, context) {
    const step = await currentStep(context);
    return { ...step, prompt: `${step.prompt}\n\n${oneTaskContract()}` };
  },
});
