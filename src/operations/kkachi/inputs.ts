import * as v from "valibot";
import { MODE_HELP } from "../../core/modes.ts";
import { positive } from "../../core/schema.ts";
import { CONFIG_FILE, seed } from "../../loop/config.ts";
import { chance } from "../../loop/modes.ts";
import { BLOCK_AFTER, RESULTS, TASKS_FILE } from "../../loop/tasks.ts";
import { field, flag, option } from "../operation.ts";

export const tasksFile = v.optional(field(v.string(), "The task file"), TASKS_FILE);

/** What every verb that ranks takes. */
export const rankingInput = {
  testsFailing: flag("Give tasks of kind fix their bonus"),
  epsilon: option(chance, "The chance, from 0 to 1, of picking the second or third task (default: the mode's)"),
  seed: option(seed, "Makes that chance repeatable"),
  weightsFile: option(v.string(), "A JSON file of weights, which override the mode's"),
  mode: option(v.string(), MODE_HELP),
  modeFile: option(v.string(), "A JSON file of a mode, used instead of --mode"),
  modeDir: option(v.string(), "A folder of mode files (default: .kkachi/modes)"),
};

export const configFile = v.optional(field(v.string(), "The config file"), CONFIG_FILE);
export const taskId = field(v.string(), "The task's id");
export const result = field(v.picklist(RESULTS), "How the attempt went");
export const blockAfter = v.optional(field(positive, "Failures that block a task"), BLOCK_AFTER);
