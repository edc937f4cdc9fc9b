import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

export const approve = (id) => ["review", id, "--satisfied", "--summary", "Fine"];

/** Puts a `git` on PATH that runs the shell code in BEFORE and AFTER around the real one. `$n` numbers the call. */
export function shimGit(w) {
  const calls = join(w.base, "calls");
  const folder = join(w.base, "shim");
  const script = `#!/bin/sh
PATH="${w.env.PATH}"
n=1
while [ -e "${calls}/$n" ]; do n=$((n + 1)); done
until (set -C; : > "${calls}/$n") 2>/dev/null || [ ! -d "${calls}" ]; do n=$((n + 1)); done
die() { kill -9 $PPID; exit 1; }
eval "$BEFORE"
git "$@"
code=$?
eval "$AFTER"
exit $code
`;
  w.write({ git: script }, folder);
  const env = (hooks) => {
    rmSync(calls, { recursive: true, force: true, maxRetries: 5 });
    mkdirSync(calls);
    return { PATH: `${folder}:${w.env.PATH}`, ...hooks };
  };
  return { env, calls: () => readdirSync(calls).length };
}

/** Shell code that runs `action` in the git call that has `words` among its arguments. */
export const at = (words, action = "die") => `case "$*" in *"${words}"*) ${action};; esac`;

/** Kills `args` before and after each of its git calls, each time from the same start, and calls `check`. */
export async function everyCrash(w, args, check) {
  const shim = shimGit(w);
  const saved = join(w.base, "saved");
  mkdirSync(saved);
  // Git's sample hooks would be most of the files in each copy.
  rmSync(join(w.root, ".git/hooks"), { recursive: true });
  execFileSync("cp", ["-a", w.root, w.home, saved]);
  let crashes = 0;
  for (let n = 1; ; n++) {
    for (const when of ["BEFORE", "AFTER"]) {
      const { code } = await w.keiyaku(args, { env: shim.env({ [when]: `[ $n != ${n} ] || die` }) });
      if (code !== "SIGKILL") return crashes;
      // Each side of a call meets a user who commits for one call and does nothing for the next.
      await check({ commits: (n + (when === "AFTER")) % 2 === 0 }).catch((error) => {
        error.message = `Killed ${when} git call ${n}: ${error.message}`;
        throw error;
      });
      crashes++;
      for (const folder of [w.root, w.home]) {
        if (existsSync(folder)) rmSync(folder, { recursive: true, maxRetries: 5 });
      }
      execFileSync("cp", ["-a", join(saved, "repo"), join(saved, "home"), w.base]);
    }
  }
}
