import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { errorCode } from "../core/refusal.ts";
import { duration, positive } from "../core/schema.ts";
import { chance, readPolicy } from "./modes.ts";
import type { PolicyOptions } from "./policy.ts";
import { readChecked, refuseMisspelt } from "./read.ts";
import { BLOCK_AFTER, command, whole } from "./tasks.ts";

export const CONFIG_FILE = ".kkachi/config.json";
export const MAX_ITERATIONS = 50;
export const seed = v.pipe(v.number(), v.safeInteger("must be a whole number"));
export const promise = v.pipe(v.string(), v.regex(/^[^<>`]*$/, "must be the bare text, without <, > or `"), v.trim());

const configSchema = v.looseObject({
  mode: v.nullish(v.string()),
  mode_file: v.nullish(v.string()),
  mode_dir: v.nullish(v.string()),
  epsilon: v.optional(chance),
  seed: v.nullish(seed),
  tests_failing: v.nullish(v.boolean(), false),
  block_after: v.nullish(positive, BLOCK_AFTER),
  max_iterations: v.nullish(whole, MAX_ITERATIONS),
  completion_promise: v.nullish(promise),
  verify: v.nullish(command),
  verify_timeout: v.nullish(duration, "10m"),
});

export function readConfig(path: string): v.InferOutput<typeof configSchema> {
  readPolicy(path);
  const config = readChecked(path, configSchema);
  refuseMisspelt(path, config, Object.keys(configSchema.entries));
  return config;
}

const EXAMPLE_TASKS = [
  {
    id: "CI-01",
    title: "Example: make the failing build pass",
    kind: "fix",
    priority: 3,
    impact: 3,
    effort: 2,
    unblock: 2,
  },
  { id: "APP-01", title: "Example: add the feature users ask for most", priority: 3, impact: 4, effort: 3, risk: 2 },
  { id: "LAB-01", title: "Example: find out why start-up is slow", kind: "research", priority: 2, info_gain: 4 },
  { id: "DOC-01", title: "Example: describe the new feature", kind: "docs", needs: ["APP-01"] },
];

const EXAMPLE_CONFIG = {
  mode: null,
  tests_failing: false,
  seed: null,
  block_after: BLOCK_AFTER,
  max_iterations: MAX_ITERATIONS,
  completion_promise: null,
  verify: null,
  weights: {},
};

function create(path: string, text: string): boolean {
  if (existsSync(path)) return false;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** Writes examples where there is no file, and names those written. */
export function createMissing(cwd: string, tasksFile: string, configFile: string): string[] {
  create(resolve(cwd, ".kkachi/.gitignore"), "/state.json\n/verify-*.log\n.*.lock\n");
  const examples = Object.entries({ [tasksFile]: EXAMPLE_TASKS, [configFile]: EXAMPLE_CONFIG });
  return examples
    .filter(([file, value]) => create(resolve(cwd, file), `${JSON.stringify(value, null, 2)}\n`))
    .map(([file]) => file);
}

/** The config's choice of mode, under the flags'. */
export function overridden(config: v.InferOutput<typeof configSchema>, flags: PolicyOptions): PolicyOptions {
  return {
    mode: flags.mode ?? (config.mode || undefined),
    modeFile: flags.modeFile ?? ((flags.mode === undefined && config.mode_file) || undefined),
    modeDir: flags.modeDir ?? (config.mode_dir || undefined),
    epsilon: flags.epsilon ?? config.epsilon,
    weightsFile: flags.weightsFile,
  };
}
