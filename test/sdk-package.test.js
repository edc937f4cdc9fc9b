import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { DIST, world } from "./support/world.js";

const ROOT = dirname(DIST);

const MISUSE = `import { Debts, Keiyaku, Kkachi, type RunEvent, rank } from "keiyaku";
export async function misuse(keiyaku: Keiyaku, event: RunEvent): Promise<unknown> {
  // @ts-expect-error a title is required
  await keiyaku.debts.add({});
  // @ts-expect-error no such input
  await keiyaku.bind({ documnet: "" });
  // @ts-expect-error a list is wanted
  await keiyaku.run({ worker: "one" });
  // @ts-expect-error no such result
  (await keiyaku.status()).nothing;
  // @ts-expect-error a preview lands nothing
  (await keiyaku.run({ dryRun: true })).landed;
  // @ts-expect-error not one of the results
  await new Kkachi().mark({ result: "maybe" });
  // @ts-expect-error only some events have a debt
  event.debt;
  // @ts-expect-error no such weight
  rank([], { weights: { luck: 1 } });
  // @ts-expect-error an id is text
  const id: number = (await new Debts().add({ title: "One" })).id;
  return id;
}
`;

test("a strict project that installs the tarball type-checks and runs the examples", async () => {
  const w = world();
  const app = join(w.base, "app");
  const run = (program, args, cwd = app) =>
    promisify(execFile)(program, args, { cwd, env: w.env }).then(
      ({ stdout, stderr }) => stdout + stderr,
      (error) => expect.fail(`${error.message}${error.stdout}`),
    );
  // Packing the checkout itself would rebuild dist under the other tests.
  const manifest = JSON.parse(w.read("package.json", ROOT));
  const source = join(w.base, "source");
  w.write({ "package.json": { ...manifest, scripts: {} } }, source);
  for (const path of manifest.files) cpSync(join(ROOT, path), join(source, path), { recursive: true });
  await run("npm", ["pack", "--offline", "--no-update-notifier"], source);
  const installed = join(app, "node_modules/keiyaku");
  mkdirSync(installed, { recursive: true });
  await run("tar", ["-xzf", join(source, `keiyaku-${manifest.version}.tgz`), "--strip-components=1"], installed);
  symlinkSync(join(ROOT, "node_modules/@types"), join(app, "node_modules/@types"));
  cpSync(join(installed, "examples"), app, { recursive: true });
  w.write({ "package.json": { type: "module" }, "misuse.ts": MISUSE, "required.cts": MISUSE }, app);

  const types = w.read("dist/index.d.cts", installed);
  expect(types.replace(/\/\*\*.*\*\//g, "")).not.toMatch(/\bany\b(?!\??:)|\bimport\("/);
  expect(types).toContain("/** What is owed, in one line */\n    title: string;");
  const strict = ["--strict", "--exactOptionalPropertyTypes", "--target", "es2022"];
  const tsc = (...args) => run("node", [join(ROOT, "node_modules/typescript/bin/tsc"), ...strict, ...args]);
  const examples = ["--types", "node", "debts.ts", "deal.ts", "run.ts", "misuse.ts"];
  await tsc("--module", "nodenext", "--skipLibCheck", ...examples, "required.cts");
  // These check the declarations themselves, which need no types of Node.
  await tsc("--module", "nodenext", "--skipLibCheck", "false", "--noEmit", "misuse.ts");
  await tsc("--module", "esnext", "--moduleResolution", "bundler", "--skipLibCheck", "false", "--noEmit", "misuse.ts");

  const example = (name, cwd) => run("node", [join(app, `${name}.js`)], cwd);
  expect(await example("debts", app)).toMatch(
    /^Ready: Fix the parser\nThen: Document the parser\nRefused: .+\ntypo scores .+\nrewrite scores .+\n$/,
  );
  expect(await example("deal", w.root)).toMatch(/ is landed\n$/);
  expect(await example("run", w.root)).toBe(
    'scribe takes "Add a farewell"\n1 landed so far\nLanded "Add a farewell" at attempt 1\n',
  );
  expect([w.git(["show", "main:greeting.txt"]), w.git(["show", "main:farewell.txt"])]).toEqual(["hello", "bye"]);
  const same = `import("keiyaku").then(({ Refusal }) => console.log(Refusal.name, Refusal === require("keiyaku").Refusal))`;
  expect(await run("node", ["--input-type=commonjs", "-e", same])).toBe("Refusal true\n");
});
