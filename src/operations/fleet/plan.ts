import * as v from "valibot";
import { usage } from "../../core/refusal.ts";
import { localExecutor } from "../../fleet/local.ts";
import { planGoal } from "../../fleet/planner-goal.ts";
import { locate, repository } from "../../store/project.ts";
import { readSettings } from "../../store/settings.ts";
import { field, flag, operation, option } from "../operation.ts";

const MAX_GOAL = 100_000;

const goal = v.pipe(
  v.string(),
  v.regex(/\S/, "must not be empty"),
  v.maxLength(MAX_GOAL, `must be at most ${MAX_GOAL} characters`),
);

export default operation({
  summary: "Have the planner split a goal into dependent debts",
  details: `The planner reads the project and changes nothing. Its debts, with their Regions and checks, are saved as
proposed: read or edit them, then keiyaku debt accept lets run take them.`,
  effect: "write",
  callers: "principal",
  input: {
    goal: field(goal, "What the debts should achieve together"),
    planner: option(v.string(), "The worker that plans (default: the setting run.planner)"),
    namespace: option(v.string(), "A folder of the ledger to keep the debts in"),
    yes: flag("Accept the debts unseen"),
  },
  cli: { positional: ["goal"], stdin: ["goal"] },
  run({ goal, namespace, yes, ...input }, context) {
    const repo = repository(locate(context));
    const planner = input.planner ?? readSettings(repo).run?.planner;
    if (!planner) throw usage("No planner is named, by --planner or by the setting run.planner.", "keiyaku init");
    repo.progress({ event: "planning", message: `· ${planner} is planning` });
    return planGoal(repo, localExecutor(repo), { goal, planner, namespace, accept: yes });
  },
});
