import * as v from "valibot";
import { parseDuration } from "../../core/duration.ts";
import { usage } from "../../core/refusal.ts";
import { trackRecord } from "../../fleet/record.ts";
import { locate } from "../../store/project.ts";
import { limit, operation, option } from "../operation.ts";

const FORM = "a duration such as 8h or 30d, or a date such as 2026-03-01 or 2026-03-01T18:00";
const CENTURY = 36_500 * 86_400_000;

export default operation({
  summary: "Show what each worker landed, falsely claimed and cost",
  details: "A landed debt's own cost includes its failed attempts, its planner and its reviewer.",
  effect: "read",
  callers: "anyone",
  input: { since: option(v.string(), `Only from then on: ${FORM}`), limit: limit(10) },
  run: ({ since, limit }, context) => trackRecord(locate(context), since === undefined ? null : moment(since), limit),
});

function moment(text: string): string {
  const ago = parseDuration(text, CENTURY);
  if (ago) return new Date(Date.now() - ago).toISOString();
  const [, day = "", time = "T00:00"] = /^(\d{4}-\d\d-\d\d)(T.+)?$/.exec(text) ?? [];
  const at = new Date(day + time).toJSON();
  // Date rolls February 30 over into March.
  if (!at || !new Date(day).toJSON()?.startsWith(day)) throw usage(`--since must be ${FORM}, not "${text}".`);
  return at;
}
