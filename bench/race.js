import assert from "node:assert/strict";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { OURS, PEERS, TASKS } from "./peers.js";
import { conditions, median, table } from "./report.js";
import { makeStage } from "./stage.js";

const OPEN = 10;
const AMONG = `${TASKS.toLocaleString("en")} tasks`;

const partsIn = (text) => [...text.matchAll(/Repair part (\d+)/g)].map(([, n]) => Number(n));
const isReady = (n) => n % 5 !== 0 && (n % 3 === 0 || (n - 1) % 5 === 0);

/** Each piece of work fails unless the tool really did it. Those that change the project come after those that read. */
export const TASK_WORK = {
  "`--help`": ({ run }) => assert.match(run(["--help"]), /task|debt/),
  [`List the open ones of ${AMONG}`]: ({ run, list }) =>
    assert.equal(new Set(partsIn(run(list)).filter((n) => n % 5)).size, TASKS * 0.8),
  "Pick the next": ({ run, next }) => assert(isReady(partsIn(run(next))[0])),
  "Show one": ({ run, show }) => assert.match(run(show), /Repair part 1\b.*It is broken/s),
  "Add one": ({ run, add, stage }, round) => {
    run(add(`Mend number ${round}`));
    stage.git(["grep", "-q", "--untracked", "--no-exclude-standard", `Mend number ${round}`]);
  },
};
export const CONTRACT_WORK = {
  "A deal: bind, verify, deliver, review": ({ run, bind, verify, stage }, round) => {
    const { id, worktree, work } = bind(run, OPEN + round, stage);
    stage.commit(work, worktree);
    run([verify, id]);
    run(["deliver", id]);
    run(["review", id, "--satisfied", "--summary", "ok"]);
    stage.git(["cat-file", "-e", `main:${Object.keys(work)[0]}`]);
  },
  [`\`status\`, ${OPEN} open contracts`]: ({ run, bind, stage }, round) => {
    if (round === 0) for (let number = 0; number < OPEN; number++) bind(run, number, stage);
    assert.match(run(["status"]), new RegExp(`\\b${OPEN} (in flight|live)`));
  },
};

function versionAbove(path) {
  const file = join(path, "package.json");
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8")).version;
  return dirname(path) === path ? "" : versionAbove(dirname(path));
}

/** A tool in a project of its own. `spent.ms` adds up the time of its commands. */
function install(tool, path) {
  const [stage, spent] = [makeStage(), { ms: 0 }];
  const run = (args, options) => {
    const env = { ...stage.env, DO_NOT_TRACK: "1", ...tool.env };
    // A file, because a tool may exit before a pipe has taken all of a long list.
    const file = join(env.HOME, "output");
    const output = openSync(file, "w");
    const { ms } = stage.run(process.execPath, [path, ...args], { env, stdio: ["pipe", output, "pipe"], ...options });
    closeSync(output);
    const out = readFileSync(file, "utf8");
    spent.ms += ms;
    return args.includes("--json") ? JSON.parse(out) : out;
  };
  return { ...tool, stage, spent, run };
}

function race(entries, works, runs) {
  const tools = entries.map(([tool, path]) => install(tool, path));
  try {
    if (works === TASK_WORK) for (const tool of tools) tool.fill(tool.stage, tool.run);
    return Object.entries(works).map(([title, work]) => {
      const time = (tool, round) => {
        tool.spent.ms = 0;
        work(tool, round);
        return tool.spent.ms;
      };
      const rounds = Array.from({ length: runs + 1 }, (_, round) => tools.map((tool) => time(tool, round))).slice(1);
      return { title, times: new Map(entries.map(([tool], at) => [tool, median(rounds.map((one) => one[at]))])) };
    });
  } finally {
    for (const { stage } of tools) stage.remove();
  }
}

/** A table of `works`, done by Keiyaku and by those of the given peers that can. */
export function compare(works, { peers, runs = 5 }) {
  const able = peers.map(([name, path]) => [PEERS[name], path]).filter(([tool]) => works === TASK_WORK || tool.bind);
  if (able.length === 0) return console.error("Skipped: no --peer was given that does this work.");
  const entries = [[OURS, fileURLToPath(new URL("../dist/keiyaku.cjs", import.meta.url))], ...able];
  const rows = race(entries, works, runs).map(({ title, times }) => [
    title,
    ...entries.map(([tool]) => {
      const ms = times.get(tool);
      if (tool === OURS) return `${Math.round(ms)} ms`;
      return `${(ms / times.get(OURS)).toFixed(1)}× (${Math.round(ms)} ms)`;
    }),
  ]);
  const head = entries.map(([tool, path]) => (tool === OURS ? tool.title : `${tool.title} ${versionAbove(path)}`));
  return `${table([["Work", ...head], ...rows])}\n\n${runs > 1 ? `Medians of ${runs} runs` : "One run"} ${conditions()}`;
}
