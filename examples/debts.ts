// Keeps a ledger in the current folder, which need not be in git, and ranks a list in memory.
import { Debts, Refusal, rank } from "keiyaku";

const debts = new Debts();
const parser = await debts.add({ title: "Fix the parser", priority: 1, kind: "fix" });
await debts.add({ title: "Document the parser", needs: [parser.id] });

for (const debt of (await debts.ready()).rows) console.log(`Ready: ${debt.title}`);
await debts.done({ id: parser.id });
for (const debt of (await debts.ready()).rows) console.log(`Then: ${debt.title}`);

try {
  await debts.show({ id: "debt/missing" });
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.log(`Refused: ${error.code}`);
}

const tasks = [
  { id: "rewrite", impact: 3, effort: 5, risk: 4 },
  { id: "typo", impact: 1, effort: 1 },
];
for (const { id, score } of rank(tasks, { mode: "stabilize" }).ranked) console.log(`${id} scores ${score}`);
