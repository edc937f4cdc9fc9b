import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** Unpacks the published package once for all hosts, in a folder whose name needs quoting. */
export default function pack({ provide }) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "keiyaku's pack ")));
  const staged = join(base, "staged");
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  mkdirSync(staged);
  // npm 10 runs `prepare` despite --ignore-scripts, but not with a shell that runs nothing. The build is already there.
  execFileSync("npm", ["pack", "--script-shell", "true", "--pack-destination", staged], { stdio: "pipe" });
  execFileSync("tar", ["-xzf", join(staged, readdirSync(staged)[0]), "-C", base]);
  const packed = join(base, "package");
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(packed, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link);
  }
  provide("packed", packed);
  return () => rmSync(base, { recursive: true });
}
