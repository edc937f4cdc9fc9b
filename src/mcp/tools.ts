import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { inputSchemaOf } from "../operations/json-schema.ts";
import type { Operation } from "../operations/operation.ts";
import { keiyaku, loadVerb, type Verb } from "../text/programs.ts";

/** A model pays for the list in every conversation, so verbs that others cover, or that a person runs, stay out. */
const OFFERED = [
  ...["status", "doctor", "run", "plan", "report"],
  ...["add", "ls", "query", "next", "show", "update", "accept", "answer", "done", "drop", "reopen"].map(
    (verb) => `debt ${verb}`,
  ),
  ...["bind", "amend", "verify", "deliver", "review", "attest", "show", "diff", "ls", "history", "abandon"],
  ...["reconcile", "call", "wait", "tell", "kill"],
];

/** Fields that many tools share, which the instructions explain once. */
const EXPLAINED = new Set(["contract", "limit"]);

const FINE_POINTS = "supersedes relates namespace kind impact effort risk infoGain";

/** Fields that are seldom needed. A call may still give them. */
const UNLISTED: Record<string, string> = {
  "debt add": FINE_POINTS,
  "debt update": `${FINE_POINTS} dropSupersedes dropRelates clearParent clearBody`,
  "debt ls": "closed",
  "debt query": "sort reverse",
  "debt next": "mode",
  run: "limit withoutCheck planner tokens temporal remote namespace apiKey tls tlsCertPath tlsKeyPath tlsCaPath tlsServerName",
  plan: "namespace",
  report: "limit",
  bind: "withoutCheck",
  verify: "index",
  wait: "all",
};

export const INSTRUCTIONS = `Keiyaku keeps a backlog of debts, binds work to contracts in git worktrees, and lands only what is proven.
Start with status. To delegate: debt_add with a region and a check, then run. To do it yourself: bind, edit and commit in the worktree that it names, deliver, verify, then diff and review. Work lands once its gates are met.
Name a contract or debt by its id, a unique prefix or its hex. limit caps the rows given. folder is the project's absolute path.
A hint such as "keiyaku debt show ID --dry-run" means the tool debt_show, with fields in camel case.`;

export const toolName = (verb: string): string => verb.replace(" ", "_");

export async function offeredVerbs(): Promise<Verb[]> {
  return (await Promise.all(OFFERED.map((name) => loadVerb(keiyaku, name)))).filter((verb) => verb !== undefined);
}

export async function verbOfTool(tool: string): Promise<Verb | undefined> {
  const name = OFFERED.find((verb) => toolName(verb) === tool);
  return name ? loadVerb(keiyaku, name) : undefined;
}

export function toolOf({ name, operation }: Verb, needsFolder: boolean): Tool {
  const { properties, required = [] } = inputSchemaOf(operation);
  for (const key of UNLISTED[name]?.split(" ") ?? []) delete properties[key];
  for (const [key, field] of Object.entries(properties)) {
    const isDebt = key === "id" && name.startsWith("debt ");
    if (isDebt || (EXPLAINED.has(key) && !["call", "diff"].includes(name))) delete field.description;
  }
  const needed = needsFolder ? [...required, "folder"] : required;
  return {
    name: toolName(name),
    description: name === "bind" ? `${operation.summary}. ${operation.details}` : operation.summary,
    inputSchema: {
      type: "object",
      properties: { ...properties, folder: { type: "string" } },
      ...(needed.length > 0 && { required: needed }),
    },
    annotations: hintsOf(operation),
  };
}

function hintsOf({ effect }: Operation): Tool["annotations"] {
  return effect === "read" ? { readOnlyHint: true } : { destructiveHint: effect === "destructive" };
}
