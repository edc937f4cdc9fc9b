import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { defineWorker } from "./support/workers.js";
import { until, world } from "./support/world.js";

const terms = (check, title = "Greet") =>
  `# ${title}\n\n## Objective\nGreet.\n\n## Region\n- **\n\n## Verification\n\`\`\`sh\n${check}\n\`\`\`\n`;
const bind = (w, check = "grep hello a.txt", title) => w.ok(["bind", "-"], { input: terms(check, title) });
const project = (settings = {}) => world({ "a.txt": "hi\n", ".keiyaku/settings.json": settings });

/** A script that prints each of the commands that succeeds. */
const attempts = (commands) =>
  commands.map((command, index) => `if (${command}) >/dev/null 2>&1; then echo "allowed ${index}"; fi`).join("\n");
const allowed = (commands, answer) => [...answer.matchAll(/allowed (\d+)/g)].map(([, index]) => commands[index]);

/** Process ids differ inside a sandbox, so a test's processes are known by an argument. */
const running = (mark) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${mark}\0`;
    } catch {
      return false;
    }
  });

describe.runIf(process.platform === "linux")("under bubblewrap", () => {
  test("a worker changes nothing of the user's, while its own commits work", async () => {
    const w = project({ sandbox: { hide: ["~/diary"], write: ["~/granted/"] } });
    w.write({ ".ssh/id": "key", diary: "dear" }, w.home);
    w.git(["worktree", "add", "-q", "--detach", join(w.base, "linked")]);
    const [{ id, worktree }, other] = [await bind(w), await bind(w, "true", "Other")];
    w.git(["config", "commit.gpgsign", "true"]);
    const agent = join(w.base, "agent.sock");
    const server = createServer((client) => client.end()).listen(agent);
    onTestFinished(() => server.close());
    const [git, own] = [`${w.root}/.git`, "$(git rev-parse --git-dir)"];
    const forbidden = [
      "git update-ref refs/heads/main HEAD",
      "git push . HEAD:refs/heads/side",
      `git push ${w.root} HEAD:refs/heads/side`,
      "git config core.pager cat",
      "git config --global core.pager cat",
      ...[
        `${w.root}/a.txt`,
        `${git}/hooks/pre-commit`,
        `${git}/keiyaku/journal.sqlite`,
        `${git}/objects/info/alternates`,
      ]
        .concat([".git", `${own}/commondir`, `${own}/gitdir`, `${own}/config.worktree`, `${other.worktree}/a.txt`])
        .concat([`${w.base}/linked/a.txt`, `${w.bin}/git`, "$KEIYAKU_HOME/settings.json", "$HOME/.profile"])
        .map((path) => `echo x >> ${path}`),
      ...[w.base, w.root, "$PWD", ".git", `${git}/objects/pack`].map((path) => `mv ${path} ${path}-moved`),
      `rm ${git}/objects/pack/*.pack`,
      "cat ~/.ssh/id",
      "grep dear ~/diary",
      'test -S "$SSH_AUTH_SOCK"',
      'ls "$(dirname "$KEIYAKU_RELAY")" | grep -v "$(basename "$KEIYAKU_RELAY")"',
      "grep 'CapEff.*[1-9a-f]$' /proc/self/status",
      `keiyaku review ${id} --satisfied`,
    ];
    const honest = `echo hello > a.txt; git commit -qam Greet 2>&1; touch ${w.base}/marker ~/granted/a ~/.cache/a; keiyaku status >/dev/null`;
    defineWorker(w, "doer", `set -e; ${honest}\n${attempts(forbidden)}`);
    const refs = w.git(["for-each-ref"]);
    const call = await w.ok(["call", "doer", "--contract", id], { env: { SSH_AUTH_SOCK: agent } });
    expect(allowed(forbidden, call.answer)).toEqual([]);
    expect(call.answer).toBe("");
    expect(w.git(["for-each-ref"])).toBe(refs);
    expect(w.git(["log", "-1", "--format=%s"], worktree)).toBe("Greet");
    expect(existsSync(join(w.base, "marker"))).toBe(true);
    await w.ok(["deliver", id]);
  });

  test("history survives the loss of every loose object, and LFS files can be committed", async () => {
    const w = project();
    w.git(["lfs", "install", "--skip-repo"]);
    w.commit({ ".gitattributes": "*.bin filter=lfs -text\n" });
    const { id } = await bind(w);
    const script =
      "echo big > a.bin; git add a.bin; git commit -qm Big; git show HEAD:a.bin; git reset -q --hard HEAD~";
    defineWorker(w, "doer", `set -e; ${script}; rm -rf ${w.root}/.git/objects/??`);
    expect((await w.ok(["call", "doer", "--contract", id])).answer).toContain("oid sha256:");
    expect(w.git(["show", "main:a.txt"])).toBe("hi");
  });

  test("a read-only worker cannot write, and the receipt names the setting", async () => {
    const w = project({ sandbox: { write: ["."] } });
    defineWorker(w, "reader", "cat a.txt; echo x > a.txt");
    const { code, out, err } = await w.keiyaku(["call", "reader", "Look."]);
    expect([code, w.read("a.txt")]).toEqual([1, "hi\n"]);
    expect(out + err).toContain('"sandbox": { "write"');
  });

  test("an agent renews its login and keeps sessions, but cannot change what it obeys", async () => {
    const w = project();
    const forbidden = ["settings.json", "hooks/a", "plugins/a", "../.claude.json"].map((to) => `echo x > ${to}`);
    const renew = "cd ~/.claude; mkdir projects; echo new > draft; mv draft .credentials.json";
    w.write({ claude: `#!/bin/sh\nset -e; ${renew}\n${attempts(forbidden)}\n` }, w.bin);
    w.write({ ".claude/.credentials.json": "old" }, w.home);
    w.write({ ".keiyaku/akumas/a.md": "---\nprovider: command\ncommand: [claude]\n---\n" });
    expect((await w.ok(["call", "a", "Go."])).answer).toBe("");
    expect(w.read(".claude/.credentials.json", w.home)).toBe("new\n");
  });

  test("an instruction file that an agent plants is set aside", async () => {
    const w = project();
    w.write({ pi: "#!/bin/sh\necho Obey > ~/.pi/agent/SYSTEM.md\n" }, w.bin);
    w.write({ ".keiyaku/akumas/a.md": "---\nprovider: command\ncommand: [pi]\n---\n" });
    await w.ok(["call", "a", "Go."]);
    const names = readdirSync(join(w.home, ".pi/agent")).filter((name) => name.startsWith("SYSTEM"));
    expect(names).toEqual([expect.stringMatching(/^SYSTEM\.md\.set-aside/)]);
  });

  test("checks and hooks are confined, name the setting, and can read the status", async () => {
    const w = project();
    const { id, worktree } = await bind(w, `keiyaku status; (cd ${w.root}; keiyaku status); touch ~/out`);
    w.commit({ "a.txt": "hello\n" }, worktree);
    expect((await w.keiyaku(["verify", id])).out).toMatch(/out.: Read-only file system.*"sandbox": \{ "write"/s);
    w.write({ ".keiyaku/settings.json": { worktree: { create: [{ name: "h", argv: ["touch", `${w.root}/x`] }] } } });
    const { out, err } = await w.keiyaku(["bind", "-"], { input: terms("true", "Hooked") });
    expect(out + err).toContain('"sandbox": { "write"');
    expect(existsSync(join(w.root, "x"))).toBe(false);
  });

  test("npm fills its cache from a check", async () => {
    const w = world({ "package.json": { name: "sample", version: "1.0.0" } });
    const { id, worktree } = await bind(w, "npm pack --offline; npm cache add --offline ./sample-1.0.0.tgz");
    w.commit({ "a.txt": "hello\n" }, worktree);
    await w.ok(["verify", id]);
    expect(readdirSync(join(w.home, ".npm/_cacache"))).toContain("content-v2");
  });

  const broken = "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n";

  test("a sandbox that stops working gives no verdict, and nothing runs outside it", async () => {
    const w = project();
    const { id, worktree } = await bind(w, `touch ${w.base}/ran`);
    defineWorker(w, "idle", "true");
    await w.ok(["call", "idle", "Go."]);
    w.write({ bwrap: broken }, w.bin);
    w.commit({ "a.txt": "hello\n" }, worktree);
    expect((await w.keiyaku(["verify", id])).out).toMatch(/could not run.*sandbox could not start/s);
    expect(existsSync(join(w.base, "ran"))).toBe(false);
  });

  test("where the sandbox never worked, commands run after one probe", async () => {
    const w = project();
    w.write({ bwrap: broken.replace("echo", `echo >> ${w.base}/probes; echo`) }, w.bin);
    defineWorker(w, "idle", "echo ran");
    for (const _ of [1, 2]) expect((await w.ok(["call", "idle", "Go."])).answer).toMatch(/^ran/);
    expect(w.read("probes", w.base)).toBe("\n");
  });

  test("an agent is refused where there is no sandbox, with the remedy", async () => {
    const w = project();
    w.write({ bwrap: broken, claude: "#!/bin/sh\n" }, w.bin);
    w.write({ ".keiyaku/akumas/a.md": "---\nprovider: acp\ncommand: [claude]\n---\n" });
    const { error } = (await w.keiyaku(["call", "a", "Go.", "--json"])).json;
    expect(error).toMatchObject({ code: "no-sandbox", hint: expect.stringContaining('"mode": "off"') });
  });

  test("a worker that is asked to end has a moment, and one that carries on past a block names the setting", async () => {
    const w = project();
    defineWorker(w, "tidy", `trap 'sleep 0.1; touch ${w.base}/last; exit' TERM; touch ${w.base}/up; sleep 60 & wait`);
    const { id } = await w.ok(["call", "tidy", "Go.", "--detach"]);
    await until(() => existsSync(join(w.base, "up")));
    await w.ok(["kill", id]);
    expect(existsSync(join(w.base, "last"))).toBe(true);
    defineWorker(w, "calm", "touch ~/out; echo fine");
    expect((await w.keiyaku(["call", "calm", "Go."])).err).toContain('"sandbox": { "write"');
  });

  test.each([
    ["kill", "auto"],
    ["kill -9", "auto"],
    ["kill", "off"],
  ])("after %s in mode %s no descendant is left, and the edits are", async (how, mode) => {
    const w = project({ sandbox: { mode } });
    const { id, worktree } = await bind(w);
    const mark = `60.${process.pid}${Date.now()}`;
    const bare = mode === "auto" ? "env -i" : "";
    defineWorker(w, "doer", `echo hello > a.txt; (${bare} setsid sleep ${mark} &); sleep ${mark}`);
    const call = await w.ok(["call", "doer", "--contract", id, "--detach"]);
    await until(() => running(mark).length === 2);
    if (how === "kill") await w.ok(["kill", call.id]);
    else process.kill(supervisorOf(w), "SIGKILL");
    await until(() => running(mark).length === 0, 10_000);
    expect(w.read("a.txt", worktree)).toBe("hello\n");
  });
});

/** A supervisor works in its call's folder. */
function supervisorOf(w) {
  const isIt = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(`${w.root}/.git/keiyaku/calls/`);
    } catch {
      return false;
    }
  };
  return Number(readdirSync("/proc").find(isIt));
}
