// A session that uses every verb once, in an order in which each succeeds.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { name } from "./ledger.js";

export const UNMEASURED = {
  board: "has scenarios of its own",
  mcp: "is the MCP column",
  join: "is in the `cluster` scenario",
  demo: "makes its own project",
  plan: "waits for a model",
  "debt migrate": "runs once, before there is a ledger",
  install: "runs an agent program",
  uninstall: "runs an agent program",
  completions: "prints a fixed script",
  "kkachi completions": "prints a fixed script",
  "kkachi install": "runs an agent program",
  "kkachi uninstall": "runs an agent program",
  "kkachi skill": "is `skill`",
};

const old = () => ({ id: `debt/${name(1)}` });
const added = (s) => ({ id: s["debt add"].id });
const bound = (s) => ({ contract: s.bind.id });
const satisfied = { satisfied: true, summary: "ok" };
const sleeper = async (s) => (await s.sdk.call({ name: "sleeper", prompt: "Wait", detach: true })).id;

function write(path, text) {
  mkdirSync(join(path, ".."), { recursive: true });
  writeFileSync(path, text);
}

export function documentOf(tag, logBytes = 0) {
  const check = `head -c ${logBytes} < <(yes 'ok - one more test has passed'); test -f new/${tag}`;
  return `# Add ${tag}\n\n## Objective\nIt exists.\n\n## Region\nnew/${tag}\n\n## Verification\n\`\`\`bash\n${check}\n\`\`\`\n`;
}

async function workable(s, kind) {
  const path = `new/${kind}-${s.tag}`;
  return (await s.sdk.debts.add({ title: `Add ${path}`, region: [path], check: [`test -f ${path}`] })).id;
}

/**
 * Each step is a verb, a function that gives its positional fields, and its other fields. The function is not timed and
 * may prepare the project. It gets the earlier results by verb, the `sdk`, the `size` and a `tag` for unique names.
 */
export const STEPS = [
  ...["init", "doctor", "settings", "status", "ls", "inbox", "report", "reconcile"].map((verb) => [verb]),
  ["skill", () => ({ name: "keiyaku" })],
  ["bind", (s) => ({ document: documentOf(s.tag, s.size.logBytes) }), { gates: ["all"] }],
  ["amend", (s) => ({ ...bound(s), document: "## Append: Objective\n\nIt stays.\n" })],
  [
    "deliver",
    (s) => {
      write(join(s.bind.worktree, "new", s.tag), "done\n");
      return bound(s);
    },
    { includeDirty: true },
  ],
  ["verify", (s) => ({ contracts: [s.bind.id] })],
  ...["show", "diff", "log"].map((verb) => [verb, bound]),
  ["attest", (s) => ({ ...bound(s), gate: "legal" }), satisfied],
  ["review", bound, satisfied],
  ["history", (s) => ({ id: s.bind.id })],
  ["abandon", async (s) => ({ contract: (await s.sdk.bind({ document: documentOf(`no-${s.tag}`) })).id })],
  ["call", () => ({ name: "coder", prompt: "Look around" })],
  ["tell", (s) => ({ id: s.call.id, text: "Once more" })],
  ["wait", (s) => ({ calls: [s.call.id] })],
  ["kill", async (s) => ({ calls: [await sleeper(s)] })],
  ["run", async (s) => ({ debt: [await workable(s, "run")] }), { worker: ["coder"], gates: ["verified"] }],
  ...["ls", "ready", "next", "blocked", "tree", "graph", "rank", "doctor"].map((verb) => [`debt ${verb}`]),
  ...["show", "explain"].map((verb) => [`debt ${verb}`, old]),
  ["debt find", () => ({ words: "part 12" })],
  ["debt query", undefined, { where: "priority <= 1" }],
  ["debt add", (s) => ({ title: `Mend ${s.tag}` })],
  ["debt update", added, { priority: 1 }],
  ...["done", "reopen", "drop"].map((verb) => [`debt ${verb}`, added]),
  [
    "debt accept",
    (s) => {
      write(`.keiyaku/debts/idea-${s.tag}.md`, "---\ntitle: An idea\nproposedBy: coder\n---\n## Region\nidea\n");
      return { id: [`debt/idea-${s.tag}`] };
    },
  ],
  [
    "debt answer",
    async (s) => {
      const id = await workable(s, "ask");
      await s.sdk.run({ debt: [id], worker: ["asker"], gates: ["verified"] });
      return { id, text: "The first" };
    },
  ],
  [
    "debt import",
    (s) => {
      write("../list.md", `- [ ] Import ${s.tag}\n`);
      return { path: "../list.md" };
    },
  ],
  ["kkachi init", (s) => ({ tasks: `../${s.tag}/tasks.json`, config: `../${s.tag}/config.json` })],
  ...["modes", "doctor", "rank", "select", "pending", "loop"].map((verb) => [`kkachi ${verb}`]),
  ["kkachi explain", () => ({ tasks: ".kkachi/tasks.json", id: "T3" })],
  ["kkachi apply", () => ({ tasks: ".kkachi/tasks.json", id: "T3" }), { result: "success" }],
  ["kkachi setup", () => ({ goal: ["Repair"] })],
  ...["status", "prompt", "next"].map((verb) => [`kkachi ${verb}`]),
  ["kkachi mark", () => ({ id: "T6", result: "success" })],
  ["kkachi cancel"],
];

/** Those of `verbs` that are neither measured nor excused. */
export function uncovered(verbs) {
  return verbs.filter((verb) => !(verb in UNMEASURED) && !STEPS.some(([name]) => name === verb));
}
