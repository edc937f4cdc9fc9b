import { resolve } from "node:path";
import * as v from "valibot";
import { usage } from "../../core/refusal.ts";
import { importDebts } from "../../debts/import/import.ts";
import { FORMATS } from "../../debts/import/item.ts";
import { locate } from "../../store/project.ts";
import { flag, operation, option } from "../operation.ts";

export default operation({
  summary: "Import a backlog from another tool",
  details: "Repeating it adds only the new items, and never changes a debt.",
  effect: "write",
  callers: "principal",
  input: {
    path: option(v.string(), "A file, a Backlog.md folder, or - for stdin"),
    text: option(v.string(), "The backlog itself, in place of a path"),
    format: option(v.picklist(FORMATS), "The format, if it is not to be detected"),
    namespace: option(v.string(), "A folder of the ledger to keep the debts in"),
    dryRun: flag("Show what would be imported, and write no debt"),
  },
  cli: {
    positional: ["path"],
    stdin: ["text"],
    arrange: ({ path }) => (path === "-" ? { path: undefined, text: "-" } : {}),
  },
  run(input, context) {
    if (!input.path === (input.text === undefined)) throw usage("Give one backlog: a path, or - for stdin.");
    return importDebts(locate(context), { ...input, path: input.path ? resolve(context.cwd, input.path) : undefined });
  },
});
