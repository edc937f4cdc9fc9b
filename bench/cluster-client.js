// Lands debts whose workers mostly wait, on as many joined machines as its argument says, and prints what that took.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { rig } from "../test/cluster/rig.js";

const DEBTS = 18;
const WORK_S = 15;
const JOBS_EACH = 2;
const TICKS_A_SECOND = 100;

const machines = Number(process.argv[2]);
const jobs = machines * JOBS_EACH;

function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    // The process has ended.
    return "";
  }
}

/** The CPU time of this process's children that have ended, with that of the children they waited for. */
function endedCpuSeconds() {
  const [user, system] = proc("self", "stat").split(") ").at(-1).split(" ").slice(13);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

/** The memory that a process and its descendants hold for themselves, leaving out the code that they share. */
function megabytesOf(pid) {
  const own = (Number(/RssAnon:\s+(\d+)/.exec(proc(pid, "status"))?.[1] ?? 0) * 1024) / 1e6;
  const children = proc(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + megabytesOf(child), own);
}

const w = await rig({ machines, jobs: JOBS_EACH });
const start = (count, prefix, hand) => {
  for (let number = 0; number < count; number++) w.add(`${prefix}${number}`, { hand: `${hand}; echo new > $f` });
  return w.run("--worker", "hand", "--jobs", `${jobs}`);
};
const finish = async (running, count) => {
  const { code, err, json } = await running;
  if (code !== 0 || json.landed.length !== count) throw new Error(`Not every debt landed: ${err}${running.log}`);
};
try {
  // Untimed: it ends only once every machine has taken work.
  await finish(start(jobs, "warm", `until [ $(wc -l < $shared/calls) -ge ${jobs} ]; do sleep 0.2; done`), jobs);

  const [began, cpu, samples] = [performance.now(), endedCpuSeconds(), []];
  const running = start(DEBTS, "timed", `sleep ${WORK_S}`);
  while (!(await Promise.race([running, sleep(500)]))) samples.push(megabytesOf(running.child.pid));
  const seconds = (performance.now() - began) / 1000;
  await finish(running, DEBTS);
  const megabytes = samples.toSorted((a, b) => a - b)[samples.length >> 1];
  console.log(JSON.stringify({ jobs, seconds, megabytes, cpuSecondsEach: (endedCpuSeconds() - cpu) / DEBTS }));
} finally {
  await w.end();
}
