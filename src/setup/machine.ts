import { oneLine } from "../core/plain.ts";
import { tryGit } from "../git/git.ts";
import { type Project, repository } from "../store/project.ts";
import { describeExit, startJob, succeeded } from "../system/process.ts";
import { findProgram } from "../system/programs.ts";
import { sandboxStatus } from "../system/sandbox.ts";
import { settingsIfValid } from "./files.ts";
import { fine, note, type Observation, problem } from "./findings.ts";
import { AGENTS } from "./roles.ts";

const VERSION_MS = 8000;

function atLeast(version: string, least: string): boolean {
  return version.localeCompare(least, "en", { numeric: true }) >= 0;
}

/** What a program says its version is, or why it did not say. */
async function versionOf(project: Project, path: string): Promise<{ version: string } | { failure: string }> {
  // Outside the project, whose own agent settings could run programs.
  const job = startJob([path, "--version"], { cwd: "/", env: project.env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise((resolve) => job.child.on("close", resolve));
  let printed = "";
  for (const stream of [job.child.stdout, job.child.stderr])
    stream?.on("data", (chunk) => {
      if (printed.length < 4000) printed += chunk;
    });
  const late = AbortSignal.timeout(VERSION_MS);
  const stop = AbortSignal.any([late, project.signal]);
  const stopped = new Promise((resolve) => stop.addEventListener("abort", resolve));
  await Promise.race([closed, stopped]);
  job.stop();
  const exit = await job.ended;
  if (late.aborted) return { failure: `no answer in ${VERSION_MS / 1000} s` };
  if (!succeeded(exit)) return { failure: oneLine(`${describeExit(exit)} ${printed}`, 160) };
  return { version: /\d+\.\d+[\w.+-]*/.exec(printed)?.[0] ?? "of unknown version" };
}

export function examineNode(): Observation[] {
  const { node } = process.versions;
  return [atLeast(node, "20.19") ? fine(node) : problem(`${node} is too old.`, "Install Node 20.19 or later.")];
}

export async function examineGit(project: Project): Promise<Observation[]> {
  const lack = project.gitDir ? problem : note;
  const install = "Install git 2.38 or later.";
  const path = findProgram(project.env, "git");
  if (!path) return [lack("It is not on PATH.", install)];
  const said = await versionOf(project, path);
  if ("failure" in said) return [lack(`${path} --version failed: ${said.failure}`, install)];
  if (!atLeast(said.version, "2.38")) return [lack(`${said.version} is too old.`, install)];
  if (!project.gitDir)
    return [note(`${said.version}. This is no repository: debts work, contracts do not.`, "git init")];
  const repo = repository(project);
  const ask = (...args: string[]): ReturnType<typeof tryGit> => tryGit(repo, args);
  const [head, author, committer] = await Promise.all([
    ask("rev-parse", "--quiet", "--verify", "HEAD"),
    ask("var", "GIT_AUTHOR_IDENT"),
    ask("var", "GIT_COMMITTER_IDENT"),
  ]);
  if (head.code > 1) return [problem(head.stderr, "Repair the repository until git status works.")];
  const identity =
    author.code === 0 && committer.code === 0
      ? fine(`${said.version}, as ${committer.stdout.toString().replace(/>[^>]*$/, ">")}`)
      : problem(
          `${said.version} has no identity to commit with.`,
          'git config --global user.name "NAME" && git config --global user.email ADDRESS',
        );
  return head.code === 0 ? [identity] : [identity, note("Contracts need a first commit.", "git add . && git commit")];
}

export async function examineAgents(project: Project): Promise<Observation[]> {
  const found = await Promise.all(
    AGENTS.map(async (name) => {
      const path = findProgram(project.env, name);
      if (!path) return [];
      const said = await versionOf(project, path);
      return "version" in said
        ? [fine(`${name} ${said.version} at ${path}`)]
        : [note(`${path} --version failed: ${said.failure}`, `Install ${name} again.`)];
    }),
  );
  const none = note(`None of ${AGENTS.join(", ")} is on PATH.`, "Install one, then: keiyaku init");
  return found.flat().length > 0 ? found.flat() : [none];
}

/** Going without is only a note, since debts, contracts and `command` workers need none. */
export async function examineSandbox(project: Project): Promise<Observation[]> {
  if (settingsIfValid(project)?.sandbox?.mode === "off")
    return [note("It is turned off, so workers and checks run unconfined.", "Remove sandbox.mode from settings.json.")];
  const { kind, available, reason, remedy } = await sandboxStatus(project);
  return [available ? fine(kind) : note(`Most agents will not start, as ${reason}.`, remedy ?? "")];
}
