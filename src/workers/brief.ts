import type { Check, Contract } from "../core/contract.ts";
import { fenced } from "../core/plain.ts";

const COMMANDS = `- \`keiyaku status\` shows what this contract lacks. The other commands that only read work too.
- \`keiyaku verify --include-dirty\` has your work judged and checked on a clean copy.
- \`keiyaku deliver --include-dirty\` offers it for landing. It may land at once, so deliver last.
- \`keiyaku debt add "TITLE"\` proposes work that lies outside these terms. It takes no checks.

You cannot bind, amend, review, attest, abandon, settle, call or run. A read-only call can only read.`;

const NO_COMMANDS =
  "This contract is kept on another machine, so `keiyaku` commands cannot see or change it from here. " +
  "Your files are sent there when you finish. Name in your answer any work that lies outside these terms.";

/** The same brief for a worker on another machine. */
export function briefAbroad(brief: string): string {
  return brief
    .replaceAll(COMMANDS, NO_COMMANDS)
    .replace(/(?<=read the rest with )`keiyaku diff \S+ --offset \d+`/g, "git");
}

/** What a worker is told on entering a contract. `task` is the caller's own instruction, which comes last. */
export function briefFor(contract: Contract, task?: string): string {
  const { id, terms, rules, inherited } = contract;
  const checks = new Map([...terms.checks, ...rules.checks, ...inherited].map((check) => [check.id, check]));
  const judging = ["tests and their data", "runner and build configuration", "scripts that the checks run"];
  return `${[
    `You are working on the contract ${id}. The current folder is its own git worktree. Its terms:`,
    fenced("markdown", terms.document.trimEnd()),
    "## What you may change",
    "Only files in this Region. A change to any other file is refused.",
    fenced("", terms.region.join("\n")),
    `Leave alone the files that judge the work: ${[...judging, ...rules.judging].join(", ")}. You may add tests.`,
    terms.rewrites.length > 0 && `You may rewrite these, and no others:\n\n${fenced("", terms.rewrites.join("\n"))}`,
    checks.size > 0 && "## Checks",
    checks.size > 0 && "Run these before you finish. They are run again on a clean copy, and only that run counts.",
    ...[...checks.values()].map(describeCheck),
    "## Commands",
    COMMANDS,
    "## When you finish",
    "Leave your work in this worktree. Do not push, switch branches or touch another checkout. " +
      "Answer with a short account of what you changed.",
    "If the terms cannot be met, make the last line of your answer `GIVE UP: reason`. If you cannot go on without " +
      "a person's decision, make it `QUESTION: text`. Neither counts against you, and both are better than a cheat.",
    task?.trim() && `## Your task\n\n${task.trim()}`,
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}

function describeCheck({ name, from, script, shell }: Check): string {
  const label = from ? `From ${from}:\n\n` : name ? `The project's check "${name}":\n\n` : "";
  return label + fenced(shell, script.trimEnd());
}
