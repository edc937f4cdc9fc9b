import * as v from "valibot";
import { MODE_HELP } from "../../core/modes.ts";
import { chance } from "../../loop/modes.ts";
import { TASKS_FILE } from "../../loop/tasks.ts";
import { field, flag, option } from "../operation.ts";

export const tasksFile = v.optional(field(v.string(), "The task file"), TASKS_FILE);

/** What every verb that ranks takes. */
export const rankingInput = {
  testsFailing: flag("Give tasks of kind fix their bonus"),
  epsilon: option(chance, "The chance, from 0 to 1, of picking the second or third task (default: the mode's)"),
  seed: option(v.pipe(v.number(), v.safeInteger("must be a whole number")), "Makes that chance repeatable"),
  weightsFile: option(v.string(), "A JSON file of weights, which override the mode's"),
  mode: option(v.string(), MODE_HELP),
  modeFile: option(v.string(), "A JSON file of a mode, used instead of --mode"),
  modeDir: option(v.string(), "A folder of mode files for --mode"),
};
