import * as v from "valibot";
import { descriptionOf, duration, positive, record, type Shape, unwrap } from "./schema.ts";

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const texts = v.array(text);
const inside = v.pipe(
  text,
  v.check((path) => !/^([/\\~]|\w:)|(^|[/\\])\.\.([/\\]|$)/.test(path), "must be a path inside the repository"),
);

function about<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<Schema, undefined> {
  return v.optional(v.pipe(schema, v.description(description)) as unknown as Schema);
}

const hook = record({
  name: text,
  argv: v.pipe(v.array(v.string()), v.minLength(1, "must name a program")),
  timeoutMs: v.optional(v.pipe(positive, v.maxValue(2 ** 31 - 1))),
});

export const settingsSchema = record({
  $schema: v.optional(v.string()),
  gates: about(
    v.record(text, record({ kind: v.optional(v.literal("bundle")), gates: texts })),
    "Named groups of gates for --gates. The group `default` applies when none is given.",
  ),
  checks: about(
    v.record(text, record({ run: text, timeout: v.optional(duration) })),
    "Project checks, by name. They follow a contract's own checks and always gate.",
  ),
  judge: about(
    record({ files: about(texts, "Globs of further files that decide whether a check passes.") }),
    "What counts as a judging file.",
  ),
  worktree: about(
    record({
      create: about(v.array(hook), "Commands that prepare each worktree and check scratch, in order."),
      destroy: about(v.array(hook), "Commands that release outside resources before one is removed."),
      copy: about(v.array(inside), "Untracked files to copy in from the primary checkout."),
      cache: about(
        record({ key: v.array(inside), paths: v.array(inside) }),
        "Restores `paths` instead of running the create hooks while the `key` files are unchanged.",
      ),
    }),
    "How worktrees and check scratches are set up.",
  ),
  providers: about(
    v.record(text, record({ kind: text, config: v.optional(v.record(v.string(), v.unknown())) })),
    "Configured agent providers, by the name that worker files use.",
  ),
  sandbox: about(
    record({
      mode: about(v.picklist(["auto", "off"]), "`auto` confines workers and checks where the OS can."),
      write: about(texts, "Further paths that confined programs may write."),
      hide: about(texts, "Further paths that confined programs may not read."),
    }),
    "Confinement of workers, setup and checks.",
  ),
  run: about(
    record({
      workers: about(texts, "Workers to try, the cheapest first."),
      reviewer: about(text, "The worker that reviews."),
      reviewerGrantsRewrites: about(v.boolean(), "Lets the reviewer allow changes to judging files after the work."),
      planner: about(text, "The worker that drafts terms."),
      jobs: about(positive, "How many workers run at once."),
    }),
    "Defaults for `keiyaku run`.",
  ),
});

export type Settings = v.InferOutput<typeof settingsSchema>;
export type Hook = v.InferOutput<typeof hook>;

/** Every namespace and key, a line each. */
export function describeSettings(): string {
  const lines = (shape: Shape, prefix: string): string[] =>
    Object.entries(unwrap(shape).entries ?? {}).flatMap(([key, inner]) => {
      const description = descriptionOf(inner);
      return description ? [`  ${`${prefix}${key} `.padEnd(18)}${description}`, ...lines(inner, `${key}.`)] : [];
    });
  return lines(settingsSchema as Shape, "").join("\n");
}
