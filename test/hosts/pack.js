import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Unpacks the published package once for all hosts, in a folder whose name needs quoting. */
export default function pack({ provide }) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "keiyaku's pack ")));
  const staged = join(base, "staged");
  mkdirSync(staged);
  // npm 10 runs `prepare` despite --ignore-scripts, but not with a shell that runs nothing. The build is already there.
  execFileSync("npm", ["pack", "--script-shell", "true", "--pack-destination", staged], { stdio: "pipe" });
  execFileSync("tar", ["-xzf", join(staged, readdirSync(staged)[0]), "-C", base]);
  provide("packed", join(base, "package"));
  return () => rmSync(base, { recursive: true });
}
