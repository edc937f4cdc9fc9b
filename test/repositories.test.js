import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deal } from "./support/deal.js";
import { world } from "./support/world.js";

const bind = (w, check, ...flags) => deal(w, "Work", { checks: [check], flags: ["--gates", "verified", ...flags] });
async function land(w, { id }) {
  await w.ok(["deliver", id, "--include-dirty"]);
  const { code, err, out, json } = await w.keiyaku(["verify", "--all", "--json"]);
  expect([code, json.rows?.[0].state], err + out).toEqual([0, "landed"]);
  return err + out;
}
const keptIn = (text) => /is kept in ([^\s"]+)/.exec(text)?.[1];
const FILE = ["-c", "protocol.file.allow=always"];

function withSubmodule() {
  const w = world();
  const origin = join(w.base, "origin");
  w.git(["init", "-q", origin]);
  w.commit({ lib: "old\n" }, origin);
  w.git([...FILE, "submodule", "add", "-q", origin, "sub"]);
  w.git(["commit", "-qm", "Add sub"]);
  return w;
}

test("a submodule commit lands and resolves, edits in it are kept, and its configuration is never run", async () => {
  const w = withSubmodule();
  const bound = await bind(w, "grep -q new sub/lib");
  const sub = join(bound.worktree, "sub");
  const oid = w.commit({ lib: "new\n" }, sub);
  w.write({ lib: "newer\n", ".gitattributes": "* filter=mark\n" }, sub);
  for (const key of ["core.fsmonitor", "filter.mark.clean"]) w.git(["config", key, `touch ${w.base}/ran`], sub);
  expect(w.read("sub/lib", keptIn(await land(w, bound)))).toBe("newer\n");
  w.git(["submodule", "update", "--no-fetch"]);
  expect(w.git(["rev-parse", "HEAD"], join(w.root, "sub"))).toBe(oid);
  expect(existsSync(join(w.base, "ran"))).toBe(false);
});

test("an untouched submodule leaves nothing behind, and a gitlink to nowhere is refused", async () => {
  const w = withSubmodule();
  const bound = await bind(w, "test -f sub/lib");
  w.write({ a: "a\n" }, bound.worktree);
  expect(keptIn(await land(w, bound))).toBeUndefined();
  const { id, worktree } = await bind(w, "true");
  w.write({ "sub/.git": null }, worktree);
  w.git(["update-index", "--cacheinfo", `160000,${"1".repeat(40)},sub`], worktree);
  w.git(["commit", "-qm", "Point nowhere"], worktree);
  expect((await w.keiyaku(["deliver", id, "--json"])).json.error).toMatchObject({ code: "submodule", about: ["sub"] });
});

test("abandoning keeps nested repositories, a worker's own submodule and a replaced .git", async () => {
  const w = withSubmodule();
  const { id, worktree } = await bind(w, "true");
  w.git([...FILE, "submodule", "add", "-q", join(w.base, "origin"), "deps/own"], worktree);
  w.git(["init", "-q", "deep/nested"], worktree);
  w.write({ "sub/lib": "edited\n", ".git": null }, worktree);
  w.git(["init", "-q"], worktree);
  const heads = ["deps/own", "deep/nested", "."].map((path) => [path, w.commit({ x: "x\n" }, join(worktree, path))]);
  const { out, err } = await w.keiyaku(["abandon", id]);
  const home = keptIn(err + out);
  for (const [path, oid] of heads) expect(w.git(["rev-parse", "HEAD"], join(home, path))).toBe(oid);
  expect([w.read("sub/lib", home), existsSync(worktree)]).toEqual(["edited\n", false]);
});

test.each(["--assume-unchanged", "--skip-worktree"])("an edit behind %s, on a new branch, is seen", async (flag) => {
  const w = world({ a: "a\n", "long-name": "old\n" });
  const bound = await bind(w, "grep -q new long-name");
  w.git(["switch", "-qc", "side"], bound.worktree);
  w.git(["update-index", flag, "long-name"], bound.worktree);
  w.write({ "long-name": "new\n" }, bound.worktree);
  expect((await w.keiyaku(["deliver", bound.id, "--json"])).json.error.about).toEqual(["long-name"]);
  await land(w, bound);
  expect(w.read("long-name")).toBe("new\n");
});

test("a filter in the worktree's own settings is never run", async () => {
  const w = world({ ".gitattributes": "a filter=mark\n" });
  w.git(["config", "extensions.worktreeConfig", "true"]);
  const bound = await bind(w, "test -f a");
  w.git(["config", "--worktree", "filter.mark.clean", `touch ${w.base}/ran; cat`], bound.worktree);
  w.write({ a: "a\n" }, bound.worktree);
  await land(w, bound);
  expect(existsSync(join(w.base, "ran"))).toBe(false);
});

const HOSTILE = `[user]\nname = Test\nemail = test@example.invalid\n[alias]\nstatus = !false\n[color]\nui = always
[diff]\nexternal = false\nnoprefix = true\nrenames = copies\nignoreSubmodules = all\n[merge]\nff = only\ndefault = union
[status]\nshowUntrackedFiles = no\nshowStash = true\nrenames = copies\n[i18n]\ncommitEncoding = ISO-8859-1
[index]\nversion = 4\n[core]\nquotePath = true\nsplitIndex = true\nhooksPath = ~/hooks\n`;

test("odd names, links, binaries and swaps land under hostile settings, which hide no conflict", async () => {
  const w = world({ file: "f\n", "folder/in": "i\n", "linked/in": "i\n", both: "0\n" });
  w.write({ ".gitconfig": HOSTILE, "hooks/reference-transaction": "#!/bin/sh\nexit 1\n" }, w.home);
  Object.assign(w.env, { LC_ALL: "ja_JP.UTF-8", LANGUAGE: "ja" });
  const [bound, other] = [await bind(w, "test -L linked -a -f file/in -a -f folder"), await bind(w, "true")];
  const names = ["a b", "new\nline", `"q'`, "-rf", "契約", ":(top)*", "back\\slash"];
  const files = { ...Object.fromEntries(names.map((name) => [name, name])), "file/in": "x", folder: "x", both: "1\n" };
  const bytes = Buffer.from([0, 255, 13, 10]);
  const raw = (root, tail = "") =>
    Buffer.concat([Buffer.from(`${root}/`), Buffer.from([0xff, 0xfe]), Buffer.from(tail)]);
  w.write({ file: null, folder: null, linked: null }, bound.worktree);
  w.write(files, bound.worktree);
  mkdirSync(raw(bound.worktree));
  writeFileSync(raw(bound.worktree, "/bin"), bytes);
  symlinkSync("file", join(bound.worktree, "linked"));
  await land(w, bound);
  for (const [name, text] of Object.entries(files)) expect(w.read(name)).toBe(text);
  expect([readFileSync(raw(w.root, "/bin")), readlinkSync(join(w.root, "linked"))]).toEqual([bytes, "file"]);
  expect([w.git(["status", "--porcelain", "-uall"]), existsSync(bound.worktree)]).toEqual(["", false]);
  w.write({ both: "2\n" }, other.worktree);
  expect((await w.keiyaku(["deliver", other.id, "--include-dirty", "--json"])).json.error.code).toBe("conflict");
});

const start = (w, flags = [], files = {}) => {
  w.git(["init", "-q", ...flags]);
  w.commit({ a: "old\n", ...files });
};
test.each(
  Object.entries({
    "SHA-256": (w) => start(w, ["--object-format=sha256"]),
    "a shallow clone": (w) => {
      const origin = join(w.base, "origin");
      w.git(["init", "-q", origin]);
      for (const a of ["older\n", "old\n"]) w.commit({ a }, origin);
      w.git(["clone", "-q", "--depth=1", `file://${origin}`, "."]);
    },
    "a target that is not checked out": (w) => {
      start(w);
      w.git(["switch", "-qc", "side"]);
    },
    autocrlf: (w) => {
      start(w);
      for (const key of ["core.autocrlf", "core.safecrlf"]) w.git(["config", key, "true"]);
    },
    LFS: (w) => {
      w.git(["lfs", "install", "--skip-repo"]);
      start(w, [], { ".gitattributes": "a filter=lfs -text\n" });
    },
  }),
)("work lands with %s", async (_, prepare) => {
  const w = world(null);
  prepare(w);
  const bound = await bind(w, "grep -q new a", "--target", "main");
  w.write({ a: "new\n" }, bound.worktree);
  await land(w, bound);
  expect(w.git(["status", "--porcelain"])).toBe("");
  w.git(["switch", "-q", "main"]);
  expect(w.read("a").trim()).toBe("new");
});
