import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PINNED = fileURLToPath(new URL("programs", import.meta.url));
const given = process.env.KEIYAKU_HOSTS_DIR;

/** The folder that holds the agent programs and the Node that they run on. */
export const PROGRAMS = join(resolve(given || PINNED), "node_modules", ".bin");

/** Installs the pinned programs, unless they are current or KEIYAKU_HOSTS_DIR names a folder that has them. */
export default function install() {
  if (given) {
    if (existsSync(PROGRAMS)) return;
    throw new Error(`KEIYAKU_HOSTS_DIR names no installed folder: ${PROGRAMS} is missing.`);
  }
  const lock = join(PINNED, "package-lock.json");
  const installed = join(PINNED, "node_modules", ".installed-lock.json");
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(lock))) return;
  // Some of the programs place their binary in an install script.
  execFileSync("npm", ["ci", "--no-audit", "--no-fund", "--ignore-scripts=false"], { cwd: PINNED, stdio: "inherit" });
  copyFileSync(lock, installed);
}
