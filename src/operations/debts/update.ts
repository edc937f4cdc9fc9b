import * as v from "valibot";
import { parsePriority } from "../../core/debt.ts";
import { usage } from "../../core/refusal.ts";
import { updateDebt } from "../../debts/update.ts";
import { locate } from "../../store/project.ts";
import { flag, list, operation, option } from "../operation.ts";
import { debtSelector, kind, measure, priority } from "./inputs.ts";

export default operation({
  summary: "Change a debt's fields, relations or body",
  details: "What is not named stays as it was typed. A contract that is bound already keeps its terms.",
  effect: "write",
  callers: "principal",
  input: {
    id: debtSelector,
    title: option(v.string(), "A new title; the id stays"),
    priority: option(priority, "From 0, the most urgent, to 3"),
    needs: list("Add debts that must be closed first"),
    dropNeeds: list("Remove some of those"),
    parent: option(v.string(), "The debt that this is part of"),
    clearParent: flag("Make it part of none"),
    supersedes: list("Add debts that this replaces"),
    dropSupersedes: list("Remove some of those"),
    relates: list("Add related debts"),
    dropRelates: list("Remove some of those"),
    body: option(v.string(), "Markdown that replaces the whole body"),
    clearBody: flag("Remove the body"),
    note: option(v.string(), "Replaces the note"),
    region: list("Globs that replace the body's Region"),
    check: list("Shell commands that replace the body's Verification"),
    kind: option(kind, "A fix ranks higher while tests fail"),
    impact: option(measure, "How much it is worth"),
    effort: option(measure, "How much work it takes"),
    risk: option(measure, "How much it could break"),
    infoGain: option(measure, "How much it would teach"),
  },
  cli: { positional: ["id"], stdin: ["body", "note"] },
  run({ id, clearParent, clearBody, ...edit }, context) {
    if (clearParent && edit.parent) throw usage("Give --parent or --clear-parent, not both.");
    if (clearBody && edit.body !== undefined) throw usage("Give --body or --clear-body, not both.");
    // A command that fails ahead of a pipe gives nothing, and the old body may be the only copy.
    if (edit.body?.trim() === "") throw usage("The new body is empty. To remove the body, give --clear-body.");
    if (clearBody) edit.body = "";
    if (clearParent) edit.parent = "";
    if (Object.values(edit).every((value) => value === undefined)) throw usage("Name something to change.");
    return updateDebt(locate(context), id, { ...edit, priority: parsePriority(String(edit.priority)) });
  },
});
