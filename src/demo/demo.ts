import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { readBoard } from "../contracts/board.ts";
import type { Context, Env } from "../core/context.ts";
import { addDebt } from "../debts/add.ts";
import { localExecutor } from "../fleet/local.ts";
import { planRun } from "../fleet/plan.ts";
import type { RunReport } from "../fleet/report.ts";
import { runFleet } from "../fleet/run.ts";
import { git } from "../git/git.ts";
import { locate, type Repository, repository } from "../store/project.ts";
import { writeAtomic } from "../system/files.ts";
import { BUGS, projectFiles, testFile } from "./project.ts";
import { WORKERS, workerFiles } from "./workers.ts";

export interface Demo {
  /** The project, and the `KEIYAKU_HOME` that it ran with. */
  folder: string;
  home: string;
  run: RunReport;
  board: Awaited<ReturnType<typeof readBoard>>;
  /** The newest commit first. */
  log: string[];
  /** Every debt with a test landed. */
  asScripted: boolean;
}

/** For a demo that somebody watches. */
interface Audience {
  /** How long each worker takes. */
  paceMs: number;
  /** Called once the project exists, before the run. */
  opened(repo: Repository): Promise<void>;
}

const JOBS = 3;

/** Makes a project in a temporary folder, which it leaves there to look at, and runs the ordinary `run` on it. */
export async function runDemo(context: Context, audience?: Audience): Promise<Demo> {
  const base = realpathSync(mkdtempSync(join(context.env.TMPDIR || tmpdir(), "keiyaku-demo-")));
  const repo = await makeProject(
    { ...context, cwd: join(base, "till"), env: isolated(context.env, base) },
    audience?.paceMs ?? 0,
  );
  await addDebts(repo);
  await audience?.opened(repo);
  const message = `A small project with real bugs, real tests and ${BUGS.length} debts is in ${repo.root}.
Its workers are scripts, not models. "cheap" sometimes strays outside its Region or claims
success falsely; "strong" does the job. Everything else is the ordinary command:

$ keiyaku run --worker ${WORKERS.join(" ")} --jobs ${JOBS} --gates verified
`;
  context.progress({ event: "demo", message, folder: repo.root });
  const plan = await planRun(repo, { workers: WORKERS, jobs: JOBS, gates: ["verified"] });
  const run = await runFleet({ repo, plan, executor: localExecutor(repo) });
  return {
    folder: repo.root,
    home: repo.home,
    run,
    board: await readBoard(repo, BUGS.length),
    log: (await git(repo, ["log", "--format=%h %s"])).split("\n"),
    asScripted: run.landed.length === BUGS.filter(({ test }) => test).length,
  };
}

/** Neither the user's git configuration nor their Keiyaku home has a part in the demo. */
function isolated(env: Env, base: string): Env {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^(GIT_|KEIYAKU_|NODE_OPTIONS$)/.test(name))),
    PATH: [dirname(process.execPath), env.PATH].filter(Boolean).join(delimiter),
    KEIYAKU_HOME: join(base, "home"),
    XDG_CONFIG_HOME: join(base, "config"),
    GIT_CONFIG_GLOBAL: join(base, "config", "gitconfig"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

async function makeProject(context: Context, paceMs: number): Promise<Repository> {
  const { cwd, env } = context;
  const files = { ...projectFiles(), ...workerFiles(BUGS, paceMs) };
  for (const [path, content] of Object.entries(files)) writeAtomic(join(cwd, path), content);
  const place = { gitDir: join(cwd, ".git"), workTree: cwd, env };
  await git(place, ["init", "--quiet", "--initial-branch=main"]);
  await git(place, ["config", "user.name", "Keiyaku demo"]);
  await git(place, ["config", "user.email", "demo@example.invalid"]);
  await git(place, ["add", "."]);
  await git(place, ["commit", "--quiet", "--message", "Start the till"]);
  return repository(locate(context));
}

async function addDebts(repo: Repository): Promise<void> {
  const ids = new Map<string, string>();
  for (const bug of BUGS) {
    const { id } = await addDebt(repo, {
      title: bug.title,
      priority: bug.priority,
      needs: bug.needs.map((name) => ids.get(name) as string),
      region: [bug.file],
      check: bug.test ? [`node ${testFile(bug)}`] : [],
    });
    ids.set(bug.name, id);
  }
}
