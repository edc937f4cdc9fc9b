import type { ResultOf } from "../../operations/operation.ts";
import type { projectOperations } from "../../operations/project/table.ts";
import { columns, indent, lines } from "../layout.ts";

type Result = ResultOf<(typeof projectOperations)["init"]>;

function renderTrial({ run, verdict, summary, output, log }: Result["trials"][number]): string {
  if (verdict === "passed") return `Check \`${run}\` passed in a clean scratch and now gates every landing.`;
  if (verdict === "untried") return `Check \`${run}\` is not enabled: ${summary}.`;
  return lines(
    `Check \`${run}\` is not enabled: it ${verdict} in a clean scratch of the last commit (${summary}).`,
    output !== "" && indent(output.split("\n").slice(-12).join("\n")),
    `  Log: ${log}`,
    "  Commit a fix and run `keiyaku init` again, or set `checks` yourself.",
  );
}

export function renderInit({ git, ownChecks, trials, agents, added, files, ignored }: Result): string {
  const [agent, ...others] = agents;
  const roles = files.some((file) => file.endsWith(".md"));
  const settings = columns(Object.entries(added).map(([key, value]) => [key, JSON.stringify(value)]));
  return lines(
    !git && "This is not a git repository. Debts work here; contracts need `git init` and a commit.",
    ownChecks.length > 0 && `Kept your checks: ${ownChecks.join(", ")}.`,
    ownChecks.length + trials.length === 0 && "Found no test command. Set `checks` to gate every landing on one.",
    trials.map(renderTrial),
    !agent && "Found no agent on PATH (claude, codex, gemini, opencode, pi). Install one and run `keiyaku init` again.",
    agent && `Found ${agents.join(", ")}.${roles ? ` The new worker files use ${agent}.` : ""}`,
    roles && others.length > 0 && "  To use another, change `provider` in them.",
    files.length > 0 ? `Wrote ${files.join(", ")}` : "Nothing to write.",
    settings.map((row) => indent(row)),
    ignored.length > 0 && `Added to .git/info/exclude: ${ignored.join(" ")}`,
    '→ keiyaku debt add "TITLE" --region GLOB --check COMMAND',
  );
}
