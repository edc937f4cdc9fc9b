import { CONTRACT_WORK, compare } from "../race.js";

export const section = (options) => compare(CONTRACT_WORK, options);
