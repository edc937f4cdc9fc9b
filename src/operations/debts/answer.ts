import * as v from "valibot";
import { answerDebt } from "../../debts/answer.ts";
import { locate } from "../../store/project.ts";
import { field, operation } from "../operation.ts";
import { debtSelector } from "./inputs.ts";

export default operation({
  summary: "Answer a worker that asked a question or gave up, so that run resumes the debt",
  effect: "write",
  callers: "principal",
  input: {
    id: debtSelector,
    text: field(v.pipe(v.string(), v.maxLength(100_000, "must be at most 100,000 characters")), "The answer"),
  },
  cli: { positional: ["id", "text"], stdin: ["text"] },
  run: ({ id, text }, context) => answerDebt(locate(context), id, text),
});
