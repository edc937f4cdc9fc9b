import { join, resolve } from "node:path";
import * as v from "valibot";
import { bodyOf, splitFrontMatter } from "../core/debt-text.ts";
import { parseDuration } from "../core/duration.ts";
import { didYouMean } from "../core/nearest.ts";
import { Refusal } from "../core/refusal.ts";
import { duration, problems, record } from "../core/schema.ts";
import type { Project } from "../store/project.ts";
import { readSettings } from "../store/settings.ts";
import { namesIn, readText } from "../system/files.ts";
import type { WorkerDefinition } from "./provider.ts";
import { providers } from "./providers/table.ts";

export type { WorkerDefinition };

const FORM = "must be a list of words, such as [node, worker.js]";
const argv = v.pipe(
  v.array(v.string(), FORM),
  v.check((words) => Boolean(words[0]), FORM),
);

const PRICE = "must be USD for a million tokens, such as { input: 3, output: 15 }";
const dollars = v.pipe(
  v.string(PRICE),
  v.regex(/^\$?(\d{1,9}(\.\d*)?|\.\d+)$/, PRICE),
  v.transform((text) => Number(text.replace("$", ""))),
);

const fieldsSchema = record({
  provider: v.string(),
  command: v.optional(argv),
  model: v.optional(v.string()),
  effort: v.optional(v.string()),
  description: v.optional(v.string()),
  timeout: v.optional(duration),
  stall: v.optional(duration),
  price: v.optional(v.strictObject({ input: dollars, output: dollars }, PRICE)),
  readonly: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(["true", "false"], "must be true or false"))),
});

type Fields = v.InferOutput<typeof fieldsSchema> & { systemPrompt: string };

/** The project's worker of that name, else the user's, else a provider of that name with its defaults. */
export async function findWorker(project: Project, name: string): Promise<WorkerDefinition> {
  const configured = new Map(Object.entries(readSettings(project).providers ?? {}));
  const kinds = Object.keys(providers);
  const files = workerFiles(project);
  const file = files.find((file) => file.name === name) ?? files.find((file) => sameWord(file.name, name));
  // Left bare, these have no program to run.
  const programless = ["acp", "command"];
  const bare = [...configured.keys(), ...kinds.filter((kind) => !programless.includes(kind))];
  if (!file && !bare.includes(name)) throw unknownWorker(name, [...files.map((file) => file.name), ...bare]);

  const fields: Fields = file ? await readFields(file.path) : { provider: name, systemPrompt: "" };
  const source = file?.path ?? `The setting providers.${name}`;
  const { kind, config = {} } = configured.get(fields.provider) ?? { kind: fields.provider };
  const provider = kinds.find((known) => sameWord(known, kind));
  if (!provider) {
    const known = [...kinds, ...configured.keys()];
    throw invalid(source, [
      `There is no provider ${kind}.${didYouMean(kind, kinds) || ` Known: ${known.join(", ")}.`}`,
    ]);
  }
  const command = fields.command ?? (v.is(argv, config.command) ? config.command : undefined);
  if (programless.includes(provider) && !command) throw invalid(source, [`command ${FORM}.`]);
  return {
    ...fields,
    name: file?.name ?? name,
    provider,
    config,
    // The program is the primary checkout's, which an earlier attempt in the worktree cannot have rewritten.
    command: command?.map((word, at) => (at === 0 && word.includes("/") ? resolve(project.root, word) : word)),
    timeoutMs: parseDuration(fields.timeout ?? ""),
    stallMs: parseDuration(fields.stall ?? ""),
    readonly: fields.readonly === "true",
  };
}

function sameWord(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function workerFiles(project: Project): { name: string; path: string }[] {
  return [join(project.root, ".keiyaku", "akumas"), join(project.home, "akumas")].flatMap((folder) =>
    namesIn(folder)
      .filter((entry) => /^[^.].*\.md$/i.test(entry))
      .map((entry) => ({ name: entry.slice(0, -3), path: join(folder, entry) })),
  );
}

async function readFields(path: string): Promise<Fields> {
  const text = readText(path) ?? "";
  const front = splitFrontMatter(text);
  if (!front?.opening) throw invalid(path, ["It must start with front matter between two lines of ---."]);
  const { parse } = await import("yaml");
  // The opening becomes blank lines, which keep the line numbers in errors true.
  const source = (front.opening.replace("---", "") + front.yaml).replace(/\r\n?/g, "\n");
  let data: unknown;
  try {
    // Every value is read as text, so `[sleep, 1.0]` keeps its spelling.
    data = parse(source, { schema: "failsafe", logLevel: "error" }) ?? {};
  } catch (error) {
    throw invalid(path, [(error as Error).message.replace(/:?\n.*/s, "")]);
  }
  if (typeof data !== "object" || Array.isArray(data))
    throw invalid(path, ["Its front matter must be `key: value` lines."]);
  const given = Object.entries(data as object).filter(([, value]) => value !== "");
  const parsed = v.safeParse(fieldsSchema, Object.fromEntries(given.map(([key, value]) => [key.toLowerCase(), value])));
  if (!parsed.success) throw invalid(path, problems(fieldsSchema, parsed.issues));
  return { ...parsed.output, systemPrompt: bodyOf(text).trim() };
}

function invalid(source: string, found: string[]): Refusal {
  return new Refusal("invalid-worker", [`${source} is not a valid worker:`, ...found].join("\n  "), {
    about: [source],
    hint: "keiyaku call --help",
  });
}

function unknownWorker(name: string, known: string[]): Refusal {
  const others = known.length > 0 ? ` Known: ${[...new Set(known)].join(", ")}.` : "";
  return new Refusal("unknown-worker", `There is no worker ${name}.${didYouMean(name, known) || others}`, {
    hint: `Define it in .keiyaku/akumas/${name}.md; see keiyaku call --help`,
  });
}
