// Fills a folder with a project in mid-flight, to look at and to measure: node test/browser/seed.js DIR CONTRACTS DEBTS
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

const { Keiyaku } = createRequire(import.meta.url)("../../dist/index.cjs");

const AREAS = ["auth", "billing", "search", "uploads", "mail", "exports", "sync", "admin"];
const VERBS = ["Retry", "Cache", "Validate", "Paginate", "Log", "Rate-limit", "Batch", "Encrypt", "Time out"];
const THINGS = ["failed webhooks", "stale sessions", "large attachments", "monthly invoices", "saved filters"];
const STAGES = "landed bound review landed unverified called landed red rejected abandoned".split(" ");

const WORKER = `#!/bin/sh
cat > /dev/null
echo "Reading the terms, then the module and its tests."
case "$KEIYAKU_DEBT" in
  *choose*) echo "QUESTION: Should existing customers keep the old limit, or move to the new one at renewal?" ;;
  *flaky*) echo "Done, all tests pass." ;;
  *) echo "The cause is a missing guard for **empty input**. I have not changed anything yet." ;;
esac
`;

const areaOf = (n) => AREAS[n % AREAS.length];
const titleOf = (n) => `${VERBS[n % VERBS.length]} ${THINGS[n % THINGS.length]} in ${areaOf(n)}`;
const nameOf = (n) => `${titleOf(n).toLowerCase().replaceAll(" ", "-")}-${n.toString(16).padStart(4, "0")}`;
const source = (limit) => `export function handle(items) {
  const limit = ${limit};
  ${limit > 10 ? "if (items.length === 0) return [];" : "// Callers must not pass an empty list."}
  return items.slice(0, limit).map((item) => item.id);
}
`;

function write(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** As files, which is how a large ledger arrives: with a clone. Every dozen is one tree of dependencies. */
function writeDebts(root, count) {
  for (let n = 0; n < count; n++) {
    const at = new Date(Date.now() - (count - n) * 600_000).toISOString();
    const earlier = [[], [], [2], [3, 2], [1], [], [2, 3], [], [1], [5], [], [3, 2]][n % 12];
    const front = [
      `title: ${titleOf(n)}\nstate: ${n % 11 === 10 ? "done" : "open"}\npriority: ${[2, 3, 1, 2, 3, 2, 0][n % 7]}`,
      `needs: [${earlier.map((back) => `debt/${nameOf(n - back)}`).join(", ")}]\nkind: ${n % 4 ? "feature" : "fix"}`,
      `impact: ${1 + (n % 5)}\neffort: ${1 + (n % 3)}\ncreatedAt: ${at}\nupdatedAt: ${at}`,
    ];
    const body = `Seen under load in \`src/${areaOf(n)}\`.\n\n- Keep the public interface.\n- Add a test.\n`;
    write(join(root, ".keiyaku/debts", `${nameOf(n)}.md`), `---\n${front.join("\n")}\n---\n${body}`);
  }
}

async function addContract(keiyaku, n) {
  const stage = STAGES[n % STAGES.length];
  const [file, test] = [`src/${areaOf(n)}/part${n}.js`, `test/part${n}.test.js`];
  const check = `grep 'limit = 50' ${file} || { echo 'expected a limit of 50'; grep -n limit ${file}; exit 1; }`;
  const document = [
    `# ${titleOf(n)}`,
    "## Objective\nHandle up to **50** items at a time, and an empty list without failing.",
    `## Region\n- ${file}\n- ${test}`,
    `## Verification\n\`\`\`sh\n${check}\n\`\`\`\n`,
  ].join("\n\n");
  const gates = stage === "landed" ? ["verified"] : undefined;
  const { id: contract, worktree } = await keiyaku.bind({ document, gates });
  if (stage === "bound") return;
  if (stage === "called") return keiyaku.call({ name: "coder", contract });
  write(join(worktree, file), source(stage === "red" ? 20 : 50));
  if (stage === "review") write(join(worktree, test), `import { handle } from "../${file}";\n\nhandle([]);\n`);
  if (stage === "abandoned") return keiyaku.abandon({ contract, reason: "Superseded by the new queue" });
  await keiyaku.deliver({ contract, includeDirty: true });
  if (stage === "rejected") return keiyaku.review({ contract, unsatisfied: true, summary: "Make the limit a setting" });
  if (stage !== "unverified") await keiyaku.verify({ contracts: [contract] });
}

/** A short run, which leaves questions and debts set aside. */
async function runOnce(keiyaku) {
  const debt = [];
  for (const title of ["Choose the upload limit", "Choose the seat limit", "Fix the flaky export test"]) {
    const region = [`src/extra/${debt.length}.js`];
    debt.push((await keiyaku.debts.add({ title, priority: 1, region, check: [`test -f ${region}`] })).id);
  }
  await keiyaku.run({ debt, worker: ["coder"], jobs: 3, attempts: 2, gates: ["verified"] });
}

/** Resolves to the project's folder and the environment that it was made with. */
export async function seed(folder, contracts, debts) {
  const [root, home] = [resolve(folder, "shop"), resolve(folder, "home")];
  if (existsSync(root)) throw new Error(`${root} exists already.`);
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  write(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  write(join(root, "scripts/coder.sh"), WORKER, 0o755);
  write(join(root, ".keiyaku/akumas/coder.md"), "---\nprovider: command\ncommand: [./scripts/coder.sh]\n---\n");
  for (let n = 0; n < contracts; n++) write(join(root, `src/${areaOf(n)}/part${n}.js`), source(10));
  execFileSync("sh", ["-ec", "git init -qb main; git add -A; git commit -qm Start"], { cwd: root, env });

  const keiyaku = new Keiyaku({ cwd: root, env });
  let next = 0;
  const lane = async () => {
    while (next < contracts) await addContract(keiyaku, next++);
  };
  await Promise.all([lane(), lane(), lane()]);
  await runOnce(keiyaku);
  writeDebts(root, debts);
  return { root, env };
}

if (process.argv[1] === import.meta.filename) {
  const [folder, ...sizes] = process.argv.slice(2);
  if (sizes.length !== 2 || !sizes.every((size) => /^\d+$/.test(size))) {
    console.error("Usage: node test/browser/seed.js DIR CONTRACTS DEBTS");
    process.exit(2);
  }
  const { root, env } = await seed(folder, ...sizes.map(Number));
  console.log(`cd ${root} && export HOME=${env.HOME}`);
}
