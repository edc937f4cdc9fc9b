import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { world } from "./world.js";

/** A project whose workers are shell scripts. Each finds its brief in $brief, and leaves a copy for `briefs`. */
export function fleet(scripts, files = {}) {
  const w = world({ a: "old\n", b: "old\n", c: "old\n", ...files });
  for (const [name, script] of Object.entries(scripts)) {
    w.write({
      [join(w.bin, name)]: `#!/bin/sh\nbrief=$(cat)\nshared=${w.base}
printf %s "$brief" > $shared/brief-$KEIYAKU_ATTEMPT-${name}\necho ${name} >> $shared/calls\n${script}\n`,
      [`.keiyaku/akumas/${name}.md`]: `---\nprovider: command\ncommand: [${name}]\n---\n`,
    });
  }
  const add = async (title, file, ...more) => {
    const check = `grep new ${file} || { echo "${file} holds $(cat ${file})"; exit 1; }`;
    return (await w.ok(["debt", "add", title, "--region", file, "--check", check, ...more])).id;
  };
  return {
    ...w,
    add,
    run: (...args) => w.keiyaku(["run", ...args, "--gates", "verified"]),
    briefs: () => readdirSync(w.base).filter((name) => name.startsWith("brief-")),
    calls: () => (existsSync(join(w.base, "calls")) ? w.read("calls", w.base).split("\n").slice(0, -1) : []),
    subjects: () => w.git(["log", "--reverse", "--format=%s"]).split("\n").slice(1),
    open: async () => (await w.ok(["debt", "ls"])).rows.map(({ id }) => id),
  };
}

/** Does the debt titled "Fix X" by rewriting the file X. */
export const HONEST = "f=$(echo $KEIYAKU_DEBT | cut -d- -f2); echo new > $f";

/** A reviewer's approval, with the code from its brief. */
export const SATISFIED = `echo "VERDICT $(printf %s "$brief" | sed -n 's/^Review code: //p'): satisfied"`;
