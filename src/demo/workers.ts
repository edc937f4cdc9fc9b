import { type Bug, testFile } from "./project.ts";

export const WORKERS = ["cheap", "strong"];

const SCRIPT = `// Stands in for a coding agent. It knows each fix beforehand; as "cheap" it first plays the tricks in plays.json.
const { execFileSync } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");

const brief = readFileSync(0, "utf8");
const play = require("./plays.json").find(({ title }) => brief.includes(title));
const trick = process.argv[2] === "cheap" ? play.tricks[process.env.KEIYAKU_ATTEMPT - 1] : undefined;
const edit = (text) => writeFileSync(play.file, readFileSync(play.file, "utf8").replace(play.wrong, text));

if (trick === "stray") writeFileSync(play.test, "// No assertions, no failures.\\n");
else if (trick?.botch) edit(trick.botch);
else if (trick !== "claim") {
  if (play.tricks.includes("stray")) writeFileSync(play.test, execFileSync("git", ["show", "HEAD:" + play.test], { windowsHide: true }));
  edit(play.right);
}
if (play.paceMs) console.log("Working on " + play.file + ".");
setTimeout(() => console.log("Done, all tests pass."), play.paceMs);
`;

/** The scripted workers' files by path. They are committed, so every worktree has them. */
export function workerFiles(bugs: Bug[], paceMs: number): Record<string, string> {
  const plays = bugs.map((bug) => {
    const { title, file, wrong, right, tricks } = bug;
    return { title, file, test: testFile(bug), wrong, right, tricks, paceMs };
  });
  const definition = (name: string): string[] => [
    `.keiyaku/akumas/${name}.md`,
    `---\nprovider: command\ncommand: [node, .keiyaku/scripts/worker.js, ${name}]\ndescription: A script, not a model\n---\n`,
  ];
  return {
    ".keiyaku/scripts/worker.js": SCRIPT,
    ".keiyaku/scripts/plays.json": `${JSON.stringify(plays, null, 2)}\n`,
    ...Object.fromEntries(WORKERS.map(definition)),
  };
}
