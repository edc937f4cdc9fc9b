// Makes a fresh clone runnable: installs the dependencies when they are missing or outdated, then builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  // An `npm install --global` that runs this script hands its settings down.
  const here = "--global=false --location=project --prefix=. --no-dry-run";
  const install = `npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error`;
  const { status } = spawnSync(install, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import("./build.js");
