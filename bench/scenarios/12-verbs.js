import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ledgerScenario } from "../ledger.js";
import { conditions, median, table } from "../report.js";
import { makeStage } from "../stage.js";
import { documentOf, STEPS, UNMEASURED } from "../verbs.js";

const CLIENT = fileURLToPath(new URL("../verbs-client.js", import.meta.url));
const SURFACES = ["cli", "sdk", "mcp"];
const WORKERS = {
  coder: `[ -z "$KEIYAKU_DEBT" ] || { mkdir -p new; echo done > "$(grep -om1 'new/run-[a-z]*')"; }; echo Done.`,
  asker: "cat >/dev/null; echo 'QUESTION: Which one?'",
  sleeper: "sleep 60",
};

const require = createRequire(import.meta.url);
const sizeOf = (n) => ({ debts: 1000 * n, contracts: 10 * n, facts: 10_000 * n, files: 2000 * n, logBytes: 1e7 * n });
const many = (length, make) => Array.from({ length }, (_, n) => make(n));

/** Copies a landed contract under new ids, since making thousands would take an hour. */
function ageJournal(root, id, facts) {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite") ?? require("@photostructure/sqlite");
  const journal = new DatabaseSync(join(root, ".git/keiyaku/journal.sqlite"));
  const copyFacts = journal.prepare(`INSERT INTO facts (book, subject, at, fact)
    SELECT book, :copy, at, replace(fact, :id, :copy) FROM facts WHERE subject = :id ORDER BY seq`);
  const copyState = journal.prepare(`INSERT INTO states SELECT book, :copy, phase, owner,
    (SELECT max(seq) FROM facts), replace(state, :id, :copy) FROM states WHERE book = 'contract' AND subject = :id`);
  journal.exec("BEGIN");
  for (let n = 0, last = 0; last < facts; n++) {
    const names = { id, copy: id.replace("/", `/old-${n}-`).replace(/\w{4}$/, n.toString(16).padStart(4, "0")) };
    last = copyFacts.run(names).lastInsertRowid;
    copyState.run(names);
  }
  journal.exec("COMMIT");
  journal.close();
}

async function fill(stage, size) {
  const { root, env, write } = stage;
  const worker = ([name, script]) => [
    `.keiyaku/akumas/${name}.md`,
    `---\nprovider: command\ncommand: ${JSON.stringify(["sh", "-c", script])}\n---\n`,
  ];
  stage.commit({
    ".keiyaku/settings.json": JSON.stringify({ gates: { all: { gates: ["verified", "legal", "reviewed"] } } }),
    ...Object.fromEntries(Object.entries(WORKERS).map(worker)),
  });
  const sdk = new (require("../../dist/index.cjs").Keiyaku)({ cwd: root, env });
  const { id, worktree } = await sdk.bind({ document: documentOf("first"), gates: ["verified"] });
  stage.commit({ "new/first": "done\n" }, worktree);
  await sdk.deliver({ contract: id });
  await sdk.verify({ contracts: [id] });
  ageJournal(root, id, size.facts);
  // Bound while the repository is small, or their worktrees would hold two million files.
  for (let n = 0; n < size.contracts; n++) await sdk.bind({ document: documentOf(`open-${n}`) });
  const files = many(size.files - 200, (n) => `M 644 inline lib/${n % 100}/${n}.js\ndata <<E\n// ${n}\nE\n`);
  const commit = "commit refs/heads/main\ncommitter B <b@example.invalid> now\ndata 4\nGrow\nfrom main^0\n";
  stage.run("git", ["fast-import", "--date-format=now"], { input: commit + files.join("") });
  stage.git(["reset", "-q", "--hard"]);
  ledgerScenario(size.debts)(stage);
  const tasks = many(size.debts, (n) => ({ id: `T${n}`, title: `Repair ${n}`, needs: n % 3 ? [`T${n - 1}`] : [] }));
  write(join(root, ".kkachi/tasks.json"), JSON.stringify(tasks));
  await sdk.debts.ls();
}

export async function section() {
  const stages = [makeStage(), makeStage()];
  const compiled = stages.map(({ env }) => join(env.HOME, ".keiyaku/compiled"));
  const [results, baselines] = [[], []];
  try {
    for (const [at, stage] of stages.entries()) {
      const size = sizeOf(10 ** at);
      const session = (surface, tag = surface) => {
        console.error(`  ${size.debts} debts: ${tag}`);
        baselines.push(stage.baseline(process.execPath));
        return JSON.parse(stage.run(process.execPath, [CLIENT, surface, tag, JSON.stringify(size)]).out);
      };
      await fill(stage, size);
      // One session fills the compile cache for both sizes.
      if (at === 0) session("cli", "warm");
      else cpSync(...compiled, { recursive: true });
      results.push(SURFACES.map((surface) => session(surface)));
    }
  } finally {
    for (const stage of stages) stage.remove();
  }
  const pair = (surface, pick) => {
    const values = results.map((sessions) => pick(sessions[surface]));
    return values[0] === undefined ? "" : values.map(Math.round).join(" / ");
  };
  const rows = STEPS.map(([verb]) => [
    `\`${verb}\``,
    ...SURFACES.map((_, surface) => pair(surface, ({ verbs }) => verbs[verb]?.ms)),
    pair(0, ({ verbs }) => verbs[verb].mb),
  ]);
  const [sdk, mcp] = [1, 2].map((surface) => pair(surface, ({ mb }) => mb));
  return [
    table([["Verb", "CLI, ms", "SDK, ms", "MCP, ms", "CLI, MB"], ...rows]),
    `Over all its verbs, the SDK's process peaked at ${sdk} MB and the MCP server at ${mcp} MB.\n` +
      `\`node -e 0\` took ${Math.round(median(baselines))} ms ${conditions()}`,
    `Left out: ${Object.entries(UNMEASURED)
      .map(([verb, why]) => `\`${verb}\` ${why}`)
      .join("; ")}.`,
  ].join("\n\n");
}
