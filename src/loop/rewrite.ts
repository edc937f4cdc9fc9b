import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Node, parseTree } from "jsonc-parser/lib/esm/main.js";
import { decode, ifPresent, writeAtomic } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { SIZE_LIMIT } from "./read.ts";
import { readTasks, type Task } from "./tasks.ts";

const FIELDS = ["status", "failures"] as const;

interface Edit {
  from: number;
  to: number;
  text: string;
}

/**
 * Lets `change` set statuses and failures, one caller at a time. Only those values are rewritten, since parsing and
 * printing the whole file would round large numbers and move numeric keys.
 */
export async function changeTasks<Result>(
  given: string,
  signal: AbortSignal,
  change: (tasks: Task[]) => Result,
): Promise<Result> {
  const path = ifPresent(() => realpathSync(given)) ?? given;
  // Reading is refused, with the cause, for whatever is not a file of a usable size.
  const stat = ifPresent(() => statSync(path));
  if (!stat?.isFile() || stat.size > SIZE_LIMIT) readTasks(given);
  return withLock(join(dirname(path), `.${basename(path)}.lock`), signal, () => {
    // An editor takes no lock, so a save made meanwhile starts the change again.
    for (;;) {
      const bytes = readFileSync(path);
      const before = readTasks(path);
      const tasks = before.map((task) => ({ ...task }));
      if (!readFileSync(path).equals(bytes)) continue;
      const result = change(tasks);
      const text = decode(bytes, path);
      const nodes = parseTree(text)?.children ?? [];
      const edits = tasks.flatMap((task, at) =>
        FIELDS.filter((key) => task[key] !== before[at]?.[key]).map((key) =>
          edit(text, nodes[at] as Node, key, task[key]),
        ),
      );
      if (!readFileSync(path).equals(bytes)) continue;
      if (edits.length > 0) writeAtomic(path, (bytes[0] === 0xef ? "\ufeff" : "") + edited(text, edits));
      return result;
    }
  });
}

function edit(text: string, task: Node, key: string, value: string | number): Edit {
  const fields = task.children ?? [];
  const old = fields.findLast((field) => field.children?.[0]?.value === key)?.children?.[1];
  if (old) return { from: old.offset, to: old.offset + old.length, text: JSON.stringify(value) };
  const [first, last] = [fields[0], fields.at(-1)] as [Node, Node];
  const gap = text.slice(task.offset + 1, first.offset) || " ";
  const end = last.offset + last.length;
  return { from: end, to: end, text: `,${gap}"${key}": ${JSON.stringify(value)}` };
}

function edited(text: string, edits: Edit[]): string {
  const sorted = edits.toSorted((a, b) => a.from - b.from);
  const parts = sorted.map((each, at) => text.slice(sorted[at - 1]?.to ?? 0, each.from) + each.text);
  return parts.join("") + text.slice(sorted.at(-1)?.to);
}
