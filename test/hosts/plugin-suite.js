import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { hostWorld } from "./hosts.js";

const TASKS = ["one", "two", "three"].map((id, at) => ({ id, title: `Write ${id}.txt`, priority: 9 - at * 3 }));
/** A shell that saw this unquoted would leave a file named `pwned`. */
export const GOAL = "Finish it's $(touch pwned) !`touch pwned` work";
const SKILLS = ["Delegate coding work to other agents", "Work through a ranked task list"];
const OTHER = "An unrelated question";

/** Resolves to `{ code, out, err }`. */
export function runProgram(w, [program, ...args], { input, env, cwd = w.root } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...w.env, PWD: cwd, ...env }, timeout: 100_000, maxBuffer: 1 << 26 };
    const done = (error, out, err) => resolve({ code: error ? (error.code ?? error.signal) : 0, out, err });
    const { stdin } = execFile(program, args, options, done);
    stdin.on("error", () => {}).end(input);
  });
}

/** A `hostWorld` whose `keiyaku` and `kkachi` are those of the packed package, and are not on PATH. */
export async function pluginWorld(name, options) {
  const w = await hostWorld(name, () => "Nothing to do.", { retries: false, ...options });
  const packed = (program) => (args, more) =>
    runProgram(w, [process.execPath, join(inject("packed"), "dist", `${program}.cjs`), ...args], more);
  for (const program of ["keiyaku", "kkachi"]) rmSync(join(w.bin, program));
  w.write({ ".kkachi/tasks.json": TASKS, ".kkachi/config.json": { epsilon: 0 } });
  return { ...w, keiyaku: packed("keiyaku"), kkachi: packed("kkachi") };
}

/** A model that obeys the loop command and each task's prompt, by the command lines that they give. */
function obedient(meanwhile) {
  const seen = { tasks: [], others: 0 };
  let step = 0;
  const script = async ({ text }) => {
    if (text.includes(OTHER)) return `Answer ${++seen.others}.`;
    const [setup, kkachi] = /(?<=^ {4})(\S.*kkachi\.cjs'?) setup --host \w+/m.exec(text) ?? [];
    if (step === 0 && !(setup && text.includes(GOAL))) throw new Error(`The loop command was not expanded:\n${text}`);
    seen.kkachi ??= kkachi;
    step++;
    if (step === 1) return { shell: `${setup} --max-iterations '9' -- '${GOAL.replaceAll("'", "'\\''")}'` };
    if (step === 2) return { shell: `${seen.kkachi} prompt` };
    const id = [...text.matchAll(/ mark (one|two|three) success/g)].at(-1)?.[1];
    if (!id || seen.tasks.includes(id)) return "That task is done.";
    if (seen.tasks.length === 1) await meanwhile();
    seen.tasks.push(id);
    return { shell: `echo done > ${id}.txt && ${seen.kkachi} mark ${id} success` };
  };
  return { seen, script };
}

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/**
 * What every host's plugin must do, once in each of `scopes`.
 *
 * - `converse(w, prompt)` holds a new conversation until the agent stops. `runProgram` helps.
 * - `loop` is the slash command, and `tool` matches the name of Keiyaku's status tool as the model sees it.
 * - `skills` are the texts that show that the model is offered each skill.
 * - `prepare(w, scope)` gives the user settings of their own.
 * - `settings(w, scope)` reads the host's settings, which uninstalling must leave as they were.
 * - `leftovers` matches the paths, from the world's base, of the host's own logs and transcripts, which may name us.
 */
export function pluginSuite(name, { scopes, converse, loop = "/kkachi:loop", tool = /keiyaku.*status/, ...host }) {
  test.each(scopes)(
    `${name} loops through three tasks with the %s plugin, and is clean without it`,
    async (scope) => {
      const w = await pluginWorld(name);
      await host.prepare?.(w, scope);
      const before = host.settings(w, scope);
      const status = () => w.git(["ls-files", "--others", "--modified", "--", ":!.kkachi", ":!*.txt"]);
      const untracked = status();
      const succeed = async (args) => {
        const { code, out, err } = await w.keiyaku(args);
        expect(code, out + err).toBe(0);
      };
      await succeed(["install", name, `--${scope}`]);
      await succeed(["install", name, `--${scope}`]);

      const { seen, script } = obedient(() => converse(w, OTHER));
      w.model.script = script;
      const said = await converse(w, `${loop} ${GOAL} --max-iterations 9`);
      expect(seen.tasks, `${w.model.requests.at(-1)?.text.slice(-3000)}\n${JSON.stringify(said)}`).toEqual(
        TASKS.map(({ id }) => id),
      );
      expect(JSON.parse(w.read(".kkachi/tasks.json")).map((task) => task.status)).toEqual(["done", "done", "done"]);
      expect(seen.others, "replies in the second conversation").toBe(1);
      expect(JSON.parse((await w.kkachi(["status", "--json"])).out)).toMatchObject({
        active: false,
        state: { goal: GOAL, iteration: 3, owner: { host: name } },
      });
      expect(existsSync(join(w.root, "pwned"))).toBe(false);
      const offered = JSON.stringify(w.model.requests.map(({ body }) => body));
      for (const skill of host.skills ?? SKILLS) expect(offered.includes(skill), skill).toBe(true);
      // A host that defers tools names them in the text.
      const words = w.model.requests.flatMap(({ tools, text }) => [...tools, ...(text.match(/\bmcp_\S+/g) ?? [])]);
      expect([...new Set(words)]).toContainEqual(expect.stringMatching(tool));

      await succeed(["uninstall", name, `--${scope}`]);
      expect(host.settings(w, scope)).toEqual(before);
      expect(status()).toBe(untracked);
      expect(existsSync(join(w.home, ".keiyaku/plugins"))).toBe(false);
      const traces = filesUnder(w.base)
        .filter((path) => !/\/\.keiyaku\//.test(path) && !host.leftovers?.test(path.slice(w.base.length + 1)))
        .filter((path) =>
          /\.keiyaku\/plugins|@keiyaku|dist\/(keiyaku|kkachi|hook)\.cjs/.test(readFileSync(path, "latin1")),
        );
      expect(traces).toEqual([]);
    },
    180_000,
  );
}
