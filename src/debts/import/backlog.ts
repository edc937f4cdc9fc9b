import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import { bodyOf, splitFrontMatter } from "../../core/debt-text.ts";
import { oneLine } from "../../core/plain.ts";
import { namesIn, readText } from "../../system/files.ts";
import { type Item, idsOf, isRow, listOf, priorityOf, type Row, type Skip, stateOf, textOf, wordOf } from "./item.ts";

/** The folder that holds `tasks`, given it, the project around it or `tasks` itself. */
export function backlogRoot(path: string): string {
  if (basename(path) === "tasks" && !namesIn(path).includes("tasks")) return dirname(path);
  return [join(path, "backlog"), join(path, ".backlog")].find((one) => namesIn(one).includes("tasks")) ?? path;
}

function readYaml(text: string): Row {
  // Backlog.md writes `assignee: @name`, which YAML forbids.
  const quoted = text
    .replace(/\r\n?/g, "\n")
    .replace(/^((?:assignee|reporter):.*| *- @.*)$/gm, (line) => line.replace(/(?<=[ [,])@[\w.-]+/g, '"$&"'));
  const value: unknown = parse(quoted, {
    schema: "failsafe",
    customTags: ["null"],
    uniqueKeys: false,
    logLevel: "error",
  });
  return isRow(value) ? value : {};
}

/** The prefix and the padding are settings, and links outlive a change of either. */
function taskNumber(id: string): string {
  return id
    .toLowerCase()
    .replace(/^(?!draft-)[a-z][\w-]*-(?=\d)/, "")
    .replace(/(?<!\d)0+(?=\d)/g, "");
}

function readTask(text: string, finished: (status: string) => boolean): Item {
  const { id, title, dependencies, parent_task_id, ...rest } = readYaml(splitFrontMatter(text)?.yaml ?? "");
  if (!textOf(id)) throw new Error("it has no id in its front matter");
  const body = bodyOf(text).replace(/^<!-- [A-Z:_]+:(?:BEGIN|END) -->\n?/gm, "");
  const criteria = /^## Acceptance Criteria.*\n?((?:(?!##? ).*(?:\n|$))*)/im.exec(body);
  const state = stateOf(rest.status);
  return {
    id: taskNumber(textOf(id)),
    title: textOf(title),
    state: state === "open" && finished(wordOf(rest.status)) ? "done" : state,
    priority: priorityOf(rest.priority),
    needs: idsOf(dependencies).map(taskNumber),
    parent: idsOf(parent_task_id ?? rest.parent).map(taskNumber),
    prose: { "": body.replace(criteria?.[0] ?? "", "").replace(/^## Description\n/i, "") },
    criteria: criteria?.[1]?.replace(/^(- \[.\] )#\d+ /gm, "$1"),
    rest: { id, ...rest },
  };
}

export function backlog(root: string, skip: Skip): Item[] {
  const attempt = <Result>(file: string, read: (text: string) => Result): Result[] => {
    try {
      return [read(readText(join(root, file)) ?? "")];
    } catch (error) {
      skip(file, oneLine((error as Error).message, 200));
      return [];
    }
  };
  const filesIn = (folder: string): string[] =>
    namesIn(join(root, folder))
      .filter((name) => /^(?!\.|readme\.md$).*\.md$/i.test(name))
      .sort()
      .map((name) => join(folder, name));
  // The board's last column is the finished one, whatever it is called.
  const statuses = listOf(attempt("config.yml", readYaml)[0]?.statuses);
  const final = statuses.some((status) => stateOf(status) === "done") ? "" : wordOf(statuses.at(-1));
  for (const file of filesIn("drafts")) skip(file, "it is a draft");
  for (const file of filesIn("archive/tasks")) skip(file, "it is archived");
  return [namesIn(root).includes("tasks") ? "tasks" : "", "completed"].flatMap((folder) =>
    filesIn(folder).flatMap((file) =>
      attempt(file, (text) => readTask(text, (status) => folder === "completed" || (final !== "" && status === final))),
    ),
  );
}
