import type { workerOperations } from "../../operations/workers/table.ts";
import { lines } from "../layout.ts";
import type { Renderers } from "../renderer.ts";
import { account, answerOf, headline } from "./call.ts";

const NONE = "No worker is running.";
const DELIVERIES = {
  steered: "has the message in its running turn",
  queued: "takes the message as its next turn",
  interrupted: "is interrupted, and takes the message next",
  resumed: "is resumed with the message",
};

export const renderers: Renderers<typeof workerOperations> = {
  call: answerOf,
  tell: (told) =>
    told.waited ? answerOf(told) : `${told.id} ${DELIVERIES[told.delivery]}.\n→ keiyaku wait ${told.id}`,
  wait: ({ rows }) => lines(rows.map(rows.length === 1 ? answerOf : account)) || NONE,
  kill: ({ rows }) =>
    lines(
      rows.map((call) =>
        call.state !== "killed"
          ? `${headline(call)}; it had ended already`
          : call.caveat
            ? account(call)
            : headline(call),
      ),
    ) || NONE,
};
