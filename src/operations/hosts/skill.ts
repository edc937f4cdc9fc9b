import * as v from "valibot";
import { SKILLS, skillBody } from "../../setup/hosts/skills.ts";
import { field, operation } from "../operation.ts";

export default operation({
  summary: "Print a skill as a snippet for AGENTS.md or CLAUDE.md",
  effect: "read",
  callers: "anyone",
  input: { name: field(v.picklist(SKILLS), "The delegating workflow, or the one-task contract") },
  cli: { positional: ["name"] },
  run: ({ name }) => ({ name, text: skillBody(name) }),
});
