import { relative, resolve } from "node:path";
import * as v from "valibot";
import { parseDuration } from "../../core/duration.ts";
import { randomHex } from "../../core/ids.ts";
import { Refusal } from "../../core/refusal.ts";
import { positive } from "../../core/schema.ts";
import { createMissing, MAX_ITERATIONS, overridden, promise, readConfig } from "../../loop/config.ts";
import { HOST_NAMES, ownerOf } from "../../loop/owner.ts";
import { resolvePolicy } from "../../loop/policy.ts";
import { invalidFile } from "../../loop/read.ts";
import { name, readState, type State, sameOwner, withState, writeState } from "../../loop/state.ts";
import { command, needProblems, readTasks, tally, whole } from "../../loop/tasks.ts";
import { isInside } from "../../system/files.ts";
import { field, operation, option } from "../operation.ts";
import { configFile, rankingInput, tasksFile } from "./inputs.ts";

export default operation({
  summary: "Start a loop towards a goal, freezing its settings and verify commands",
  effect: "write",
  callers: "worker",
  input: {
    goal: field(v.array(name), "What the loop is for"),
    tasksFile,
    configFile,
    ...rankingInput,
    testsFailing: option(v.boolean(), "Give tasks of kind fix their bonus"),
    maxIterations: option(whole, `The most iterations, or 0 for no cap (default: ${MAX_ITERATIONS})`),
    completionPromise: option(promise, "Text that ends the loop when a reply has it in <promise> tags"),
    blockAfter: option(positive, "Failures that block a task"),
    verify: option(command, "A shell command that must pass for a success, where a task has none of its own"),
    host: option(v.picklist(HOST_NAMES), "The agent program that runs the loop (default: the one that runs this)"),
    conversation: option(name, "The one conversation in it that the loop belongs to (default: this one)"),
  },
  cli: { positional: ["goal"] },
  run(input, { cwd, env, signal }) {
    const { owner, token } = ownerOf(env, input.host, input.conversation);
    return withState(cwd, signal, () => {
      const old = readState(cwd);
      if (old && !old.ended && !sameOwner(old.owner, owner)) {
        throw new Refusal("loop-active", `A loop of ${old.owner?.host ?? "a shell"} is active here.`, {
          hint: "kkachi cancel",
        });
      }
      const created = createMissing(cwd, input.tasksFile, input.configFile);
      const path = resolve(cwd, input.tasksFile);
      const tasks = readTasks(path);
      const found = needProblems(tasks);
      if (found.length > 0) throw invalidFile(path, found);
      const config = readConfig(resolve(cwd, input.configFile));
      const state: State = {
        version: 1,
        id: randomHex(16),
        goal: input.goal.join(" "),
        owner,
        tasksFile: isInside(path, cwd) ? relative(cwd, path) : path,
        policy: resolvePolicy(
          cwd,
          overridden(config, { ...input, weightsFile: input.weightsFile ?? input.configFile }),
        ),
        testsFailing: input.testsFailing ?? config.tests_failing,
        seed: input.seed ?? config.seed ?? null,
        blockAfter: input.blockAfter ?? config.block_after,
        maxIterations: input.maxIterations ?? config.max_iterations,
        promise: (input.completionPromise ?? config.completion_promise) || null,
        verify: {
          all: (input.verify ?? config.verify) || null,
          tasks: tasks.flatMap(({ id, verify }) => (verify ? { id, command: verify } : [])),
          timeoutMs: parseDuration(config.verify_timeout) as number,
        },
        iteration: 0,
        pinned: null,
        heard: 0,
        ended: null,
      };
      writeState(cwd, state);
      return { created, replaced: old?.ended === null, state, token, counts: tally(tasks) };
    });
  },
});
