import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const DEBTS = 64;
const WORK_S = 2;
const CHECK_S = 1;

/** A scenario that times one `run` of sleeping workers. */
export function fleetScenario(jobs, budgets) {
  return (stage) => {
    const command = ["sh", "-c", `cat >/dev/null; sleep ${WORK_S}; mkdir -p new; echo done > new/\${KEIYAKU_DEBT##*/}`];
    stage.commit({
      ".keiyaku/settings.json": JSON.stringify({ checks: { suite: { run: `sleep ${CHECK_S}` } } }),
      ".keiyaku/akumas/sleeper.md": `---\nprovider: command\ncommand: ${JSON.stringify(command)}\n---\n`,
    });
    const names = Array.from({ length: DEBTS }, (_, number) => `jobs${jobs}-${number}`);
    mkdirSync(join(stage.root, ".keiyaku/debts"), { recursive: true });
    for (const name of names) {
      const terms = `## Region\nnew/${name}\n\n## Verification\n\`\`\`sh\ntest -e new/${name}\n\`\`\`\n`;
      writeFileSync(join(stage.root, `.keiyaku/debts/${name}.md`), `---\ntitle: Add ${name}\n---\n${terms}`);
    }
    const once = () => {
      const args = ["run", "--worker", "sleeper", "--jobs", `${jobs}`, "--gates", "verified"];
      const { ms } = stage.measure((keiyaku) => keiyaku(args));
      // Fails unless all the work landed.
      stage.git(["show", ...names.map((name) => `main:new/${name}`)]);
      return { ms, floor: (DEBTS / jobs) * WORK_S + CHECK_S };
    };
    return { title: `${DEBTS} debts, \`--jobs ${jobs}\``, budgets, once };
  };
}
