import { existsSync } from "node:fs";
import { join } from "node:path";
import { until, world } from "../support/world.js";
import { temporalServer } from "./server.js";

/** Begins the keys that each machine, and the coordinator, has in its environment. */
export const KEY = "sk-never-travels";
const WORKERS = ["hand", "strong", "eye"];
const envOf = (name) => ({
  MACHINE: name,
  OPENAI_API_KEY: `${KEY}-${name}`,
  TEMPORAL_API_KEY: `${KEY}-temporal`,
  TEMPORAL_TLS: "false",
});

/**
 * A coordinator and, unless `machines` is 0, a server, a bare remote and that many `join` processes, each with its own
 * home and clone. A worker runs the script that `add` gave it for the debt. `equip` may change a machine before it joins.
 */
export async function rig({ machines = 3, jobs = 2, files = {}, equip } = {}) {
  const endings = [];
  const onEnd = (ending) => endings.unshift(ending);
  const end = async () => {
    for (const ending of endings.splice(0)) await ending();
  };
  const definitions = WORKERS.map((name) => [
    `.keiyaku/akumas/${name}.md`,
    `---\nprovider: command\ncommand: [${name}]\n---\n`,
  ]);
  const w = world({ "README.md": "# Sample\n", ...Object.fromEntries(definitions), ...files }, onEnd);
  const shared = join(w.base, "shared");
  const remote = join(w.base, "remote.git");

  const install = (machine) => {
    for (const name of WORKERS) {
      const script = `#!/bin/sh\nbrief=$(cat)\nf=\${KEIYAKU_DEBT#debt/}\nshared=${shared}
printf %s "$brief" > $shared/$f.brief\necho $f ${name} $MACHINE >> $shared/calls\n. $shared/$f.${name}\n`;
      machine.write({ [name]: script }, machine.bin);
    }
  };
  /** Starts `keiyaku`, and keeps what it has printed so far in `log`. */
  const start = (machine, name, args) => {
    const running = machine.keiyaku(args, { env: envOf(name) });
    running.log = "";
    for (const stream of [running.child.stdout, running.child.stderr])
      stream.on("data", (chunk) => (running.log += chunk));
    onEnd(async () => {
      running.child.kill("SIGTERM");
      const force = setTimeout(() => running.child.kill("SIGKILL"), 3000);
      await running;
      clearTimeout(force);
      // Supervisors outlive the process that started them.
      await machine.keiyaku(["kill", "--all"]);
    });
    return running;
  };
  install(w);
  w.write({ calls: "" }, shared);

  const joined = [];
  const server = machines
    ? await temporalServer(w.home, onEnd).catch((error) => end().then(() => Promise.reject(error)))
    : null;
  const flags = server ? ["--temporal", server.address, "--remote", remote] : [];
  if (server) w.git(["clone", "-q", "--bare", w.root, remote]);
  for (let number = 1; number <= machines; number++) {
    const machine = { ...world(null, onEnd), name: `m${number}` };
    machine.git(["clone", "-q", remote, "."]);
    install(machine);
    equip?.(machine);
    joined.push({ ...machine, running: start(machine, machine.name, ["join", ...flags, "--jobs", `${jobs}`]) });
  }

  /** A debt that is done when the file `name` holds "new". Each script finds that name in $f. */
  const add = (name, scripts = { hand: "echo new > $f" }, check = "") => {
    for (const [worker, script] of Object.entries(scripts)) w.write({ [`${name}.${worker}`]: script }, shared);
    const proof = `${check}\ngrep new ${name} || { echo "${name} holds $(cat ${name})"; exit 1; }`;
    const terms = `## Region\n${name}\n\n## Verification\n\`\`\`sh\n${proof}\n\`\`\`\n`;
    w.write({ [`.keiyaku/debts/${name}.md`]: `---\ntitle: Fix ${name}\n---\n${terms}` });
    return `debt/${name}`;
  };
  const run = (...args) => {
    const gates = args.includes("--reviewer") ? [] : ["--gates", "verified"];
    return start(w, "coordinator", ["run", ...args, ...gates, ...flags, "--json"]);
  };
  const calls = (name) =>
    w
      .read("calls", shared)
      .split("\n")
      .map((line) => line.split(" "))
      .map(([debt, worker, machine]) => ({ debt, worker, machine }))
      .filter(({ debt }) => (name ? debt === name : debt));
  return {
    ...w,
    server,
    joined,
    shared,
    add,
    run,
    calls,
    end,
    /** The last brief that a worker got for this debt. */
    brief: (name) => w.read(`${name}.brief`, shared),
    /** Workers and tests signal each other with files in $shared. */
    mark: (name) => w.write({ [name]: "" }, shared),
    marked: (name) => until(() => existsSync(join(shared, name)), 60_000),
    subjects: () => w.git(["log", "--format=%s"]).split("\n"),
    /** All but the branch, and the mark that names the project. */
    strayRefs: () =>
      w
        .git(["for-each-ref", "--format=%(refname)", "refs/"], remote)
        .split("\n")
        .filter((ref) => !["refs/heads/main", "refs/keiyaku/project"].includes(ref)),
    logs: () => joined.map(({ name, running }) => `${name}: ${running.log}`).join("\n"),
  };
}

/** Shell that waits for a mark. It also ends when the rig does. */
export const awaiting = (mark) => `until [ -e $shared/${mark} ] || [ ! -d $shared ]; do sleep 0.2; done`;
