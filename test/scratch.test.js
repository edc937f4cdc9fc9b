import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { withScratch } from "../src/git/scratch.ts";
import { isRunning, repoOf } from "./support/scratch.js";
import { until, world } from "./support/world.js";

/** Every path with its mode and content. Git's index holds times, so it is compared by what it lists. */
function picture(folder, path = "") {
  const full = join(folder, path);
  const stat = lstatSync(full);
  if (path === ".git/index") return [[path, String(execFileSync("git", ["ls-files", "-sv"], { cwd: folder }))]];
  if (stat.isSymbolicLink()) return [[path, readlinkSync(full)]];
  if (!stat.isDirectory()) return [[path, stat.mode, stat.nlink, readFileSync(full, "latin1")]];
  return [[path, stat.mode], ...readdirSync(full).flatMap((name) => picture(folder, join(path, name)))];
}

const sh = (w, script, cwd) => spawnSync("bash", ["-c", script], { cwd, env: { ...w.env, OUT: join(w.base, "out") } });
const within = (w, commit, look) => withScratch(repoOf(w), commit, async ({ folder }) => look(folder));

const DAMAGE = [
  "echo new > untracked; mkdir -p ignored/deep empty; echo x > ignored/deep/x",
  "touch -r a.txt .time; printf 'ONE\\n' 1<> a.txt; touch -r .time a.txt",
  "chmod +x a.txt; chmod 600 src/b.txt; chmod -x run.sh",
  "mkdir -p locked; touch locked/x; chmod 000 locked; chmod 500 src",
  "chmod 1777 .",
  'rm -rf src; ln -s "$OUT" src',
  "rm -f a.txt link; mkdir a.txt; echo x > link",
  "mv src/deep other; mv a.txt src/b.txt",
  "git init -q src; git init -q nested",
  "git update-index --skip-worktree a.txt; git update-index --assume-unchanged run.sh; echo x > a.txt",
  "git config core.fsmonitor 'touch \"$HOME/ran\"'; git config core.sparseCheckout true; echo '*' > .git/info/exclude",
  "git checkout -qb topic; git rm -qr src; git commit -qm x; git tag -f v1",
  'rm -rf .git; ln -s "$OUT" .git',
  "echo '* text eol=crlf' > .gitattributes; rm -f a.txt",
  'ln a.txt "$OUT/../hard-$RANDOM"',
  "mkfifo pipe; touch $'bad\\xff' $'new\\nline'",
  'here=$PWD; cd ..; rm -rf "$here"; ln -s "$OUT" "$here"',
];

test("a recycled scratch equals a fresh one, whatever its last user did", async () => {
  const files = { "a.txt": "one\n", "src/b.txt": "two\n", "src/deep/é c.txt": "3\n", "run.sh": "#!/bin/sh\n" };
  const w = world({ ...files, ".gitignore": "ignored\n" });
  w.write({ "out/b.txt": "outside\n" }, w.base);
  symlinkSync("a.txt", join(w.root, "link"));
  w.git(["add", "link"]);
  w.git(["tag", "v1"]);
  const commits = [
    w.commit({ more: "file\n" }),
    w.commit({ ".gitattributes": "*.txt text eol=crlf\n" }),
    w.commit({ ".gitattributes": null, "src/deep": null, "src/b.txt": "2\n" }),
  ];
  const fresh = [];
  for (const commit of commits) {
    const repo = repoOf(w, { env: { KEIYAKU_HOME: join(w.base, commit) } });
    fresh.push(await withScratch(repo, commit, async ({ folder }) => picture(folder)));
  }
  const outside = () => [picture(join(w.base, "out")), w.git(["for-each-ref"]), existsSync(join(w.home, "ran"))];
  const before = outside();
  const at = fc.nat(commits.length - 1);
  await fc.assert(
    fc.asyncProperty(at, fc.shuffledSubarray(DAMAGE, { maxLength: 4 }), at, async (first, damage, second) => {
      // Links are made last, so that no damage reaches outside through one.
      const ordered = damage.toSorted(
        (a, b) => a.includes("ln -s") - b.includes("ln -s") || a.includes("$PWD") - b.includes("$PWD"),
      );
      await within(w, commits[first], (folder) => sh(w, ordered.join("\n"), folder));
      expect(await within(w, commits[second], picture)).toEqual(fresh[second]);
      expect(outside()).toEqual(before);
    }),
    { numRuns: 60, examples: DAMAGE.map((damage) => [0, [damage], 0]) },
  );
});

test("a warm checkout takes one git process and leaves unchanged files in place", async () => {
  const w = world({ a: "1", b: "1" });
  const [first, second] = [w.git(["rev-parse", "HEAD"]), w.commit({ b: "2" })];
  const written = (folder) => lstatSync(join(folder, "a")).ctimeMs;
  const cold = await within(w, first, written);
  w.write({ git: '#!/bin/sh\necho >> "$HOME/calls"\nPATH=/usr/bin:/bin exec git "$@"\n' }, w.bin);
  expect(await within(w, second, written)).toBe(cold);
  expect(w.read("calls", w.home)).toBe("\n");
});

test.each([
  [
    "a SHA-256 repository",
    "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm x; git tag -am x v1",
  ],
  [
    "a shallow clone",
    'git commit -qm x --allow-empty; git tag -am x v1; mv .git ../full; git clone -q --depth 1 --no-checkout "file://$PWD/../full" ../c; mv ../c/.git .',
  ],
  [
    "a sparse checkout",
    "git tag -am x v1; git sparse-checkout set --sparse-index none; git config core.splitIndex true",
  ],
])("git works in a scratch of %s", async (_, script) => {
  const w = world({ "src/a": "1" });
  expect(sh(w, `set -e; ${script}`, w.root).status).toBe(0);
  const seen = await within(w, w.git(["rev-parse", "HEAD"]), (folder) =>
    String(
      sh(w, "git describe --dirty; git rev-list --count HEAD; git status -s; git remote; cat src/a", folder).stdout,
    ),
  );
  expect(seen).toBe("v1\n1\n1");
});

test("filters, LFS among them, shape the files and leave the scratch clean", async () => {
  const w = world();
  w.git(["lfs", "install", "--local"]);
  for (const way of ["clean", "smudge"]) w.git(["config", `filter.rot.${way}`, 'tr "a-z" "n-za-m"']);
  const commit = w.commit({
    ".gitattributes": "*.bin filter=lfs\n*.rot filter=rot\n",
    "a.bin": "large",
    "a.rot": "plain",
  });
  expect(w.git(["show", "HEAD:a.bin"])).toContain("oid sha256");
  const script = "touch a.*; git status -s; cat a.bin a.rot; rm a.bin; git checkout -q a.bin; cat a.bin";
  expect(await within(w, commit, (folder) => String(sh(w, script, folder).stdout))).toBe("largeplainlarge");
});

test("submodules come from the primary checkout, nested ones too, and a missing commit is named", async () => {
  const [w, library, inner] = [world(), world({ "lib.txt": "lib" }), world({ "inner.txt": "inner" })];
  const local = ["-c", "protocol.file.allow=always", "submodule"];
  library.git([...local, "add", inner.root, "inner"]);
  library.git(["commit", "-qm", "Add"]);
  w.git([...local, "add", "--name", "named", library.root, "vendor/a lib"]);
  w.git([...local, "update", "--init", "--recursive"]);
  const commit = w.commit({ a: "1" });
  for (const source of [library, inner]) source.write({ ".git": null });
  const script = "git status -s; cd vendor/*; cat lib.txt inner/inner.txt; echo x > lib.txt";
  for (const _ of ["fresh", "recycled"]) {
    expect(await within(w, commit, (folder) => String(sh(w, script, folder).stdout))).toBe("libinner");
  }
  w.git(["update-index", "--cacheinfo", `160000,${"1".repeat(40)},vendor/a lib`]);
  await expect(within(w, w.commit({ a: "2" }), picture)).rejects.toThrow("Submodule vendor/a lib");
});

test("holders at once get a scratch each, and few stay afterwards", async () => {
  const w = world();
  const commit = w.git(["rev-parse", "HEAD"]);
  const folders = new Set();
  const hold = (folder) => until(() => folders.add(folder).size === 12);
  await Promise.all(Array.from({ length: 12 }, () => within(w, commit, hold)));
  expect([...folders].filter((folder) => existsSync(folder))).toHaveLength(10);
});

test("the next holder ends what a crashed one left running", async () => {
  const w = world();
  const commit = w.git(["rev-parse", "HEAD"]);
  const { folder, token } = await withScratch(repoOf(w), commit, async (scratch) => scratch);
  const stray = spawn("sleep", ["60"], { env: { ...w.env, KEIYAKU_JOB: token } });
  onTestFinished(() => stray.kill());
  w.write({ "../token": token, "../memory.json": null, "../index.lock": "" }, folder);
  expect(await within(w, commit, () => [isRunning(stray.pid), w.read("README.md", folder)])).toEqual([
    false,
    "# Sample\n",
  ]);
});
