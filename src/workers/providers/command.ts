import { describeExit, succeeded } from "../../system/process.ts";
import type { Outcome, Program, Session, Setting } from "../provider.ts";
import { tailOf } from "../tail.ts";

const ANSWER_LENGTH = 1_000_000;

/** Any program: the prompt on stdin, the answer on stdout, and a nonzero exit for failure. */
export default function command({ worker, launch, emit }: Setting): Session {
  let program: Program | undefined;
  return {
    async prompt(text): Promise<Outcome> {
      program = launch(worker.command ?? [], { KEIYAKU_MODEL: worker.model, KEIYAKU_EFFORT: worker.effort });
      const printed = tailOf(program.stdout, ANSWER_LENGTH, (text) => emit({ type: "text", text }));
      program.stdin.end(worker.systemPrompt ? `${worker.systemPrompt}\n\n${text}` : text);
      const { exit, stderr } = await program.ended;
      const answer = printed();
      if (succeeded(exit)) return { answer, fault: null };
      const message = `${describeExit(exit)}\n${stderr}`.trimEnd();
      return { answer, fault: { kind: exit.how === "unstartable" ? "unstartable" : "crash", message } };
    },
    interrupt: () => program?.stop(),
  };
}
