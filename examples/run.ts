// Has a worker clear a debt, and follows the run. Run it in a scratch repository.
import { mkdir, writeFile } from "node:fs/promises";
import { Keiyaku } from "keiyaku";

// A shell command stands in for an agent.
await mkdir(".keiyaku/akumas", { recursive: true });
await writeFile(
  ".keiyaku/akumas/scribe.md",
  '---\nprovider: command\ncommand: [sh, -c, "echo bye > farewell.txt"]\n---\n',
);

const keiyaku = new Keiyaku();
await keiyaku.debts.add({ title: "Add a farewell", region: ["farewell.txt"], check: ["grep bye farewell.txt"] });

const report = await keiyaku.run(
  { worker: ["scribe"], gates: ["verified"] },
  {
    signal: AbortSignal.timeout(10 * 60_000),
    onProgress(step) {
      if (step.event === "working") console.log(`${step.worker} takes "${step.title}"`);
      if (step.event === "landed") console.log(`${step.totals.landed} landed so far`);
    },
  },
);
for (const { title, attempts } of report.landed) console.log(`Landed "${title}" at attempt ${attempts}`);
for (const { title, cause } of report.needsPerson) console.log(`"${title}" needs you: ${cause}`);
