import { basename, join } from "node:path";
import * as v from "valibot";
import { MODES, type Mode, modeName } from "../core/modes.ts";
import { didYouMean } from "../core/nearest.ts";
import { BASE_WEIGHTS, type Weights } from "../core/ranking.ts";
import { usage } from "../core/refusal.ts";
import { record } from "../core/schema.ts";
import { namesIn } from "../system/files.ts";
import { readChecked, refuseMisspelt } from "./read.ts";

const CHANCE = "must be from 0 to 1";
export const chance = v.pipe(v.number(), v.minValue(0, CHANCE), v.maxValue(1, CHANCE));

const WEIGHT = "must be from -1000000 to 1000000";
const weight = v.optional(v.pipe(v.number(), v.minValue(-1e6, WEIGHT), v.maxValue(1e6, WEIGHT)));
const WEIGHT_KEYS = [...Object.keys(BASE_WEIGHTS), "kkachi-unblock"];
export const weightEntries = Object.fromEntries(WEIGHT_KEYS.map((key) => [key, weight]));

/** A mode file, or a config file with its loop settings. Weights stand at the top or under `weights`. */
const policySchema = v.pipe(
  v.custom((value) => !Array.isArray(value), "must be an object"),
  v.looseObject({
    ...weightEntries,
    weights: v.optional(record(weightEntries)),
    epsilon: v.optional(chance),
    description: v.optional(v.string()),
  }),
);

/** The weights that a mode file or config file sets, and its epsilon. */
export function readPolicy(path: string): {
  weights: Partial<Weights>;
  epsilon: number | undefined;
  description: string | undefined;
} {
  const { weights: nested, epsilon, description, ...top } = readChecked(path, policySchema);
  refuseMisspelt(path, top, [...WEIGHT_KEYS, "weights", "epsilon"]);
  return { weights: weightsIn({ ...top, ...nested }), epsilon, description };
}

export function weightsIn(fields: object): Partial<Weights> {
  const set = Object.entries(fields).filter(([key, value]) => WEIGHT_KEYS.includes(key) && value !== undefined);
  return Object.fromEntries(set.map(([key, value]) => [key.replace("kkachi-", ""), value]));
}

function nameOfFile(path: string): string {
  return modeName(basename(path).replace(/\.json$/i, ""));
}

export function readMode(path: string): Mode {
  const { weights, epsilon = 0, description = "" } = readPolicy(path);
  return { name: nameOfFile(path), description, epsilon, weights };
}

function modeFiles(folder: string | undefined): Map<string, string> {
  const files = folder === undefined ? [] : namesIn(folder).map((file) => join(folder, file));
  return new Map(
    files.filter((file) => /^[^.].*\.json$/i.test(basename(file))).map((file) => [nameOfFile(file), file]),
  );
}

/** The built-in modes, and those in `folder`, which replace any of the same name. */
export function listModes(folder?: string): Mode[] {
  const custom = [...modeFiles(folder).values()].map(readMode);
  return [...new Map([...MODES, ...custom].map((mode) => [mode.name, mode])).values()];
}

/** The mode in `folder` of that name, or else the built-in one. */
export function findMode(given: string, folder?: string): Mode {
  const name = modeName(given);
  const custom = modeFiles(folder);
  const file = custom.get(name);
  const mode = file ? readMode(file) : MODES.find((builtIn) => builtIn.name === name);
  if (mode) return mode;
  const known = new Set([...MODES.map((builtIn) => builtIn.name), ...custom.keys()]);
  throw usage(`Unknown mode '${given}'.${didYouMean(name, known)} Modes: ${[...known].join(", ")}.`);
}
