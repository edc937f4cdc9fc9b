import { readInbox } from "../../fleet/inbox.ts";
import { locate } from "../../store/project.ts";
import { limit, operation } from "../operation.ts";

export default operation({
  summary: "List what needs a person: reviews, questions and work that is stuck",
  details: "It leaves out whatever a running worker or a run has in hand.",
  effect: "read",
  callers: "principal",
  input: { limit: limit() },
  run: (input, context) => readInbox(locate(context), input.limit),
});
