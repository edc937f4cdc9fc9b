import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { CONFIG_FILE } from "../../loop/config.ts";
import { diagnose } from "../../loop/doctor.ts";
import { TASKS_FILE } from "../../loop/tasks.ts";
import { operation, option } from "../operation.ts";
import { rankingInput, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Check tasks, config, weights and mode; exit 2 on a problem",
  effect: "read",
  callers: "anyone",
  input: {
    tasks: tasksFile,
    config: option(v.string(), `The config file (default: ${CONFIG_FILE}, with the default task file)`),
    ...rankingInput,
  },
  cli: { positional: ["tasks", "config"] },
  run({ tasks, config, ...options }, { cwd }) {
    const usual = tasks === TASKS_FILE && existsSync(resolve(cwd, CONFIG_FILE)) ? CONFIG_FILE : undefined;
    return diagnose(cwd, tasks, config ?? usual, options);
  },
  exitCode: ({ ok }) => (ok ? 0 : 2),
});
