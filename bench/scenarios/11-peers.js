import { compare, TASK_WORK } from "../race.js";

export const section = (options) => compare(TASK_WORK, options);
