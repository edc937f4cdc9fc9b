import { join, resolve } from "node:path";
import { calls } from "../core/call.ts";
import type { Context } from "../core/context.ts";
import { contracts, LIVE } from "../core/contract.ts";
import { debtFiles } from "../debts/files.ts";
import { journal } from "../store/journal.ts";
import { locate, type Project, userHome } from "../store/project.ts";
import { loadVerb, type Program, verbNames } from "../text/programs.ts";
import { workerFiles } from "../workers/definition.ts";
import { splitVerb } from "./arguments.ts";
import { type Field, fieldsOf } from "./fields.ts";

type Candidate = [word: string] | [word: string, description: string];

const COMMON: Candidate[] = [
  ["--json", "Print the result as JSON"],
  ["--help", "Show how to use it"],
];

/** What the last of `typed` could become. */
export async function candidates(program: Program, typed: string[], context: Context): Promise<Candidate[]> {
  // Bash gives `--flag=value` as three words, and the others as one.
  const [, inline = "", current = ""] = /^(--[a-z-]+=|=$)?(.*)$/s.exec(typed.at(-1) ?? "") ?? [];
  const flag = inline.slice(0, -1);
  const before = [...typed.slice(0, -1).filter((word) => word !== "="), ...(flag ? [flag] : [])];
  if (before.at(-1) === "-C") return [];
  const folder = before.includes("-C") ? (before[before.lastIndexOf("-C") + 1] ?? "") : "";
  const cwd = /^~(\/|$)/.test(folder) ? join(userHome(context), folder.slice(1)) : resolve(context.cwd, folder);
  return (await offered(program, before, current, { ...context, cwd }))
    .filter(([word]) => word.startsWith(current))
    .map(([word, ...description]) => [flag ? inline + word : word, ...description]);
}

async function offered(program: Program, before: string[], current: string, context: Context): Promise<Candidate[]> {
  const { words, rest } = splitVerb(before, verbNames(program));
  const verb = await loadVerb(program, words.join(" "));
  if (!verb) return current.startsWith("-") ? COMMON : nextWords(program, words);
  const fields = fieldsOf(verb.operation);
  if (current.startsWith("-")) return [...fields.filter(({ positional }) => !positional).map(flagOf), ...COMMON];
  const field = fieldAfter(rest, fields);
  if (field?.value.type === "picklist") return (field.value.options ?? []).map((choice) => [String(choice)]);
  return field && program.name === "keiyaku" ? idsFor(verb.name, field.key, locate(context)).map((id) => [id]) : [];
}

async function nextWords(program: Program, words: string[]): Promise<Candidate[]> {
  const group = words.map((word) => `${word} `).join("");
  const names = verbNames(program).filter((name) => name.startsWith(group));
  const next = new Set(names.map((name) => name.split(" ")[words.length] ?? ""));
  return Promise.all(
    [...next].map(async (word): Promise<Candidate> => {
      const verb = await loadVerb(program, group + word);
      return verb ? [word, verb.operation.summary] : [word];
    }),
  );
}

function flagOf({ flag, label, fallback, description }: Field): Candidate {
  return [fallback === true ? `--no-${flag}` : label, description];
}

/** The field that the next word would fill. */
function fieldAfter(words: string[], fields: Field[]): Field | undefined {
  const positions = fields.filter(({ positional }) => positional);
  let open: Field | undefined;
  for (const [at, word] of words.entries()) {
    if (/^-./.test(word)) open = fields.find(({ label, value }) => label === word && value.type !== "boolean");
    else if (open) open = open.many ? open : undefined;
    else if (words[at - 1] !== "-C" && !positions[0]?.many) positions.shift();
  }
  return open ?? positions[0];
}

function idsFor(verb: string, key: string, project: Project): string[] {
  const ids = (book: { name: string }, phases?: readonly string[]): string[] =>
    journal(project)
      .index(book, phases ? { phases } : {})
      .map(({ id }) => id);
  if (/^(worker|reviewer|planner|name)$/.test(key)) return [...new Set(workerFiles(project).map(({ name }) => name))];
  if (/^(debt|parent|(drop)?(needs|supersedes|relates))$/i.test(key) || (key === "id" && verb.startsWith("debt "))) {
    return [...debtFiles(project).keys()];
  }
  if (/^(contracts?|after)$/.test(key)) return ids(contracts, ["show", "diff"].includes(verb) ? undefined : LIVE);
  if (key === "calls" || (key === "id" && verb === "tell")) return ids(calls);
  return key === "id" ? [...ids(contracts), ...ids(calls)] : [];
}
