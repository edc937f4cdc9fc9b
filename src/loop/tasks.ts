import * as v from "valibot";
import type { Candidate } from "../core/ranking.ts";
import { invalidFile, readChecked } from "./read.ts";

const WHOLE = "must be a whole number, at least 0";
const whole = v.pipe(v.number(), v.safeInteger(WHOLE), v.minValue(0, WHOLE));
const word = v.pipe(v.string(), v.trim(), v.toLowerCase());

const taskSchema = v.object({
  id: v.pipe(v.string(), v.regex(/\S/, "must not be empty")),
  title: v.nullish(v.string()),
  priority: v.nullish(whole, 1),
  impact: v.nullish(whole, 1),
  effort: v.nullish(whole, 1),
  risk: v.nullish(whole, 1),
  unblock: v.nullish(whole),
  "kkachi-unblock": v.nullish(whole, 0),
  info_gain: v.nullish(whole, 0),
  kind: v.nullish(word, "feature"),
  status: v.nullish(v.pipe(word, v.picklist(["pending", "done", "blocked"])), "pending"),
  failures: v.nullish(whole, 0),
  needs: v.nullish(v.array(v.string()), []),
});

const tasksSchema = v.array(taskSchema, "must be an array of tasks");

export interface Task extends Candidate {
  title: string;
  status: "pending" | "done" | "blocked";
  needs: string[];
}

export const TASKS_FILE = ".kkachi/tasks.json";

export function readTasks(path: string): Task[] {
  const spell = (key: string): string => key.replace(/^(\d+)\.?/, (_, at) => `Task ${Number(at) + 1}: `).trimEnd();
  const tasks = readChecked(path, tasksSchema, spell).map(
    ({ info_gain: infoGain, "kkachi-unblock": unblock, ...task }): Task => ({
      ...task,
      title: task.title || task.id,
      unblock: task.unblock ?? unblock,
      infoGain,
    }),
  );
  const seen = new Set<string>();
  const found = tasks.flatMap(({ id }, at) =>
    seen.size === seen.add(id).size ? `Task ${at + 1}: duplicate id ${JSON.stringify(id)}.` : [],
  );
  if (found.length > 0) throw invalidFile(path, found);
  return tasks;
}

/** Pending tasks, split by whether all that they need is done. A need that names no task is never met. */
export function pendingTasks(tasks: Task[]): { ready: Task[]; waiting: Task[] } {
  const done = new Set(tasks.filter(({ status }) => status === "done").map(({ id }) => id));
  const pending = tasks.filter(({ status }) => status === "pending");
  const isReady = (task: Task): boolean => task.needs.every((id) => done.has(id));
  return { ready: pending.filter(isReady), waiting: pending.filter((task) => !isReady(task)) };
}
