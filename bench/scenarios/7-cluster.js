import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const title = "`run --temporal`, 18 debts of 15 s";

const CLIENT = fileURLToPath(new URL("../cluster-client.js", import.meta.url));
const SPEED_UP = 2.5;

export function prepare(stage) {
  if (process.platform !== "linux" || spawnSync("temporal", ["--version"]).error)
    return { budgets: {}, rows: [["Skipped", "", "Needs Linux, and `temporal` on `PATH`"]] };
  const [one, three] = [1, 3].map((machines) => JSON.parse(stage.run(process.execPath, [CLIENT, machines]).out));
  const gain = one.seconds / three.seconds;
  return {
    budgets: {},
    rows: [
      ["Time, 1 machine", "", `${one.seconds.toFixed(1)} s`],
      ["Time, 3 machines", "", `${three.seconds.toFixed(1)} s`],
      ["Speed-up", `${SPEED_UP}× or more`, `${gain.toFixed(2)}×${gain < SPEED_UP ? ", under" : ""}`],
      ["Coordinator's CPU, a debt", "", `${three.cpuSecondsEach.toFixed(2)} s`],
      ["Coordinator's memory, 6 attempts", "", `${Math.round(three.megabytes)} MB`],
      ["The same, each more", "", `${((three.megabytes - one.megabytes) / (three.jobs - one.jobs)).toFixed(1)} MB`],
    ],
  };
}
