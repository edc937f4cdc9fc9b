import { execFileSync, spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { until, world } from "./support/world.js";

async function project() {
  const w = world({ ".keiyaku/akumas/sparrow.md": "---\nprovider: command\ncommand: [cat]\n---\n", "terms.md": "" });
  const debt = await w.ok(["debt", "add", "Mend it", "--region", "a.txt"]);
  const contract = await w.ok(["bind", "--debt", debt.id]);
  const cases = [
    ["keiyaku reco", "reconcile"],
    ["keiyaku debt acc", "accept"],
    ["keiyaku deliver --incl", "--include-dirty"],
    ["keiyaku completions z", "zsh"],
    ["keiyaku debt show ", debt.id],
    ["keiyaku deliver --include-dirty ", contract.id],
    ["keiyaku run --jobs 2 --worker ", "sparrow"],
    ["keiyaku run --worker=sp", "--worker=sparrow"],
    ["keiyaku bind ter", "terms.md"],
    ["kkachi expl", "explain"],
  ];
  return { w, cases };
}

const SHELLS = { bash: ["bash --norc -i", ":"], zsh: ["zsh -fi", "autoload compinit; compinit -u"] };

test.each(Object.keys(SHELLS))("Tab completes in an interactive %s", async (shell) => {
  const { w, cases } = await project();
  const [command, setup] = SHELLS[shell];
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: w.root, env: { ...w.env, TERM: "xterm" } });
  onTestFinished(() => child.kill());
  child.stdout.resume();
  w.write({ typed: "" }, w.home);
  const load = `eval "$(keiyaku completions ${shell}; kkachi completions ${shell})"`;
  child.stdin.write(`${setup}; ${load}; note() { echo "$*" >> ~/typed; }; note ready\n`);
  const typed = () => w.read("typed", w.home).split("\n").slice(0, -1);
  for (const [at, [line, word]] of cases.entries()) {
    await until(() => typed().length === at + 1);
    // Ctrl-A goes to the start of the completed line, which is then recorded and not run.
    child.stdin.write(`${line}\t\x01note \n`);
    expect(await until(() => typed()[at + 1])).toBe(line.replace(/\S*$/, word));
  }
  child.stdin.end("exit\n");
  await new Promise((settle) => child.on("close", settle));
});

test("fish completes the same words", async () => {
  const { w, cases } = await project();
  for (const [line, word] of cases) {
    const script = `${line.split(" ")[0]} completions fish | source; complete -C $argv[1]`;
    const out = execFileSync("fish", ["--no-config", "-c", script, line], {
      cwd: w.root,
      env: w.env,
      encoding: "utf8",
    });
    expect(out.trimEnd().replace(/\t.*/g, "")).toBe(word);
  }
});

test("ids come from the folder that -C names, and an unknown shell is refused", async () => {
  const { w } = await project();
  const words = ["completions", "bash", "--", "-C", w.root, "call", ""];
  expect((await w.keiyaku(words, { cwd: w.bin })).out).toBe("sparrow\n");
  expect((await w.keiyaku(["completions", "csh"])).code).toBe(2);
});
