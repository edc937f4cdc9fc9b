import * as v from "valibot";
import { randomHex } from "../../core/ids.ts";
import { oneLine } from "../../core/plain.ts";
import { succeeded } from "../../system/process.ts";
import type { Outcome, Program, Session, Setting } from "../provider.ts";
import { tailOf } from "../tail.ts";
import { faultOfExit } from "./faults.ts";

const ANSWER_LENGTH = 1_000_000;
const REPORT_LENGTH = 1000;

/** EX_TEMPFAIL of sysexits.h. */
const RATE_LIMITED = 75;

const amount = v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1e12)));
const reportSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.strictObject({ inputTokens: amount, outputTokens: amount, costUsd: amount, retryAfterMs: amount }),
);

/**
 * Any program: the prompt on stdin, the answer on stdout, and a nonzero exit for failure.
 * It reports on stderr after a random mark, which no file that it prints can hold.
 */
export default function command({ worker, launch, emit }: Setting): Session {
  let program: Program | undefined;
  return {
    async prompt(text): Promise<Outcome> {
      const mark = `keiyaku-${randomHex(12)}`;
      const env = { KEIYAKU_MODEL: worker.model, KEIYAKU_EFFORT: worker.effort, KEIYAKU_REPORT: mark };
      let retryAfterMs: number | undefined;
      let garbled: string | undefined;
      program = launch(worker.command ?? [], env);
      const printed = tailOf(program.stdout, ANSWER_LENGTH, (text) => emit({ type: "text", text }));
      const reports = new RegExp(`${mark} (\\{.*)\\r?\\n`, "g");
      let unfinished = "";
      const hear = (more: string): void => {
        const heard = unfinished + more;
        unfinished = heard.slice(heard.lastIndexOf("\n") + 1).slice(-REPORT_LENGTH);
        for (const [, line = ""] of heard.matchAll(reports)) {
          const report = v.safeParse(reportSchema, line);
          if (!report.success) {
            garbled ??= `Its report ${oneLine(line, 200)} is not JSON with numbers for inputTokens, outputTokens, costUsd or retryAfterMs.`;
            program?.stop();
            continue;
          }
          const { inputTokens = 0, outputTokens = 0, costUsd = null } = report.output;
          retryAfterMs = report.output.retryAfterMs ?? retryAfterMs;
          if (inputTokens || outputTokens || costUsd !== null)
            emit({ type: "usage", inputTokens, outputTokens, costUsd });
        }
      };
      program.stderr.on("data", hear);
      program.stdin.end(worker.systemPrompt ? `${worker.systemPrompt}\n\n${text}` : text);
      const { exit, stderr } = await program.ended;
      hear("\n");
      const answer = printed();
      // Usage that cannot be read cannot be held to a budget, and no further attempt would go better.
      if (garbled) return { answer, fault: { kind: "unstartable", message: garbled } };
      if (succeeded(exit)) return { answer, fault: null, whole: true };
      const fault = faultOfExit({ exit, stderr: `${stderr}\n`.replace(reports, "") });
      const limited = exit.how === "exited" && exit.code === RATE_LIMITED;
      return { answer, fault: limited ? { ...fault, kind: "rate-limit", retryAfterMs } : fault };
    },
    interrupt: () => program?.stop(),
  };
}
