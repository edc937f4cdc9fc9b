import { createMissing } from "../../loop/config.ts";
import { diagnose } from "../../loop/doctor.ts";
import { operation } from "../operation.ts";
import { configFile, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Write example tasks and a config where there are none, and check them",
  effect: "write",
  callers: "worker",
  input: { tasks: tasksFile, config: configFile },
  cli: { positional: ["tasks", "config"] },
  run: ({ tasks, config }, { cwd }) => ({
    created: createMissing(cwd, tasks, config),
    ...diagnose(cwd, tasks, config, {}),
  }),
  exitCode: ({ ok }) => (ok ? 0 : 2),
});
