import { resolve } from "node:path";
import * as v from "valibot";
import { type Contender, compareRanked } from "../../core/explain.ts";
import { rank } from "../../core/ranking.ts";
import { Refusal } from "../../core/refusal.ts";
import { choose, type Ranked, randomFrom, resolvePolicy, shown } from "../../loop/policy.ts";
import { findTask, readTasks, TASKS_FILE } from "../../loop/tasks.ts";
import { operation, option } from "../operation.ts";
import { rankingInput, tasksFile } from "./inputs.ts";

const contender = ({ item, ...scored }: Ranked): Contender => ({ ...item, ...scored });

export default operation({
  summary: "Show each term of a task's score, and why the best task beats the next",
  effect: "read",
  callers: "anyone",
  input: { tasks: tasksFile, id: option(v.string(), "The task's id (default: the first in rank)"), ...rankingInput },
  cli: {
    positional: ["tasks", "id"],
    arrange: ({ tasks, id }) =>
      id === undefined && tasks && !/\.json$/i.test(String(tasks)) ? { tasks: TASKS_FILE, id: tasks } : {},
  },
  run(input, { cwd }) {
    const policy = resolvePolicy(cwd, input);
    const tasks = readTasks(resolve(cwd, input.tasks));
    const { ranked, chosen, explored } = choose(
      tasks,
      policy,
      input.testsFailing,
      randomFrom(input.seed),
      tasks.length,
    );
    const [first, second] = ranked;
    const [own] =
      input.id === undefined ? ranked : rank([findTask(tasks, input.id)], policy.weights, input.testsFailing);
    if (!own) throw new Refusal("none-ready", "No pending task is ready.");
    const place = ranked.findIndex(({ item }) => item === own.item) + 1;
    const loser = place === 1 ? second : place > 1 && own;
    const { score, terms, ...task } = shown(own);
    const comparison = first && loser ? compareRanked(contender(first), contender(loser)) : null;
    return {
      task,
      ...policy,
      score,
      terms,
      rank: place || null,
      of: ranked.length,
      comparison,
      selected: chosen?.item.id ?? null,
      explored,
    };
  },
});
