import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Hook } from "../core/settings.ts";
import { MEBIBYTE, namesIn, readJson } from "../system/files.ts";

/** One way to install and test a project. */
export interface Recipe {
  test: string;
  install?: Hook[];
  /** Only where `paths` are all that the install makes, and `key` is all that it reads. */
  cache?: { key: string[]; paths: string[] } | undefined;
  /** What the commands leave behind, as patterns for git to ignore. */
  leaves: string[];
}

/** A kind of project, with its recipes in the order to try them. */
export interface Ecosystem {
  name: string;
  recipes: Recipe[];
}

interface Files {
  root: string;
  has(...names: string[]): string | undefined;
  text(...names: string[]): string;
}

const hook = (name: string, command: string): Hook => ({ name, argv: command.split(" ") });

interface Manifest {
  scripts?: Record<string, string>;
  packageManager?: string;
  workspaces?: unknown;
}

const LOCKFILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
type Manager = keyof typeof LOCKFILES;

function nodeInstall(manager: Manager, locked: boolean, modernYarn: boolean): string {
  if (manager === "npm")
    return `npm ${locked ? "ci" : "install --no-package-lock"} --prefer-offline --no-audit --no-fund`;
  if (manager === "yarn" && modernYarn) return "yarn install --immutable";
  return `${manager} install ${locked ? "--frozen-lockfile" : manager === "bun" ? "--no-save" : "--no-lockfile"}`;
}

function node({ root, has, text }: Files): Recipe[] {
  const manifest = readJson(join(root, "package.json"), 16 * MEBIBYTE) as Manifest | null | undefined;
  const scripts = manifest?.scripts ?? {};
  if (!scripts.test || /no test specified/.test(scripts.test)) return [];
  const managers = Object.keys(LOCKFILES) as Manager[];
  const manager =
    managers.find((name) => String(manifest?.packageManager).startsWith(`${name}@`)) ??
    managers.find((name) => has(...LOCKFILES[name])) ??
    "npm";
  const lockfile = has(...LOCKFILES[manager]);
  const buildsOwnCode =
    ["preinstall", "install", "postinstall", "prepare"].some((name) => scripts[name]) ||
    manifest?.workspaces ||
    has("pnpm-workspace.yaml", "binding.gyp", ".yarnrc.yml", "patches", "prisma") ||
    /"(file|link|portal):/.test(text("package.json"));
  return [
    {
      test: manager === "bun" ? "bun run test" : `${manager} test`,
      install: [hook(`${manager}-install`, nodeInstall(manager, Boolean(lockfile), Boolean(has(".yarnrc.yml"))))],
      cache: lockfile && !buildsOwnCode ? { key: ["package.json", lockfile], paths: ["node_modules"] } : undefined,
      leaves: ["node_modules/"],
    },
  ];
}

function python({ root, has, text }: Files): Recipe[] {
  const requirements = namesIn(root).filter((name) => /^(\w+-)?requirements([-_](dev|tests?))?\.txt$/.test(name));
  const tests = ["", "tests", "test"].flatMap((folder) => namesIn(join(root, folder)));
  const configured = /pytest/.test(text("pyproject.toml", "setup.cfg", "tox.ini", ...requirements));
  const named = tests.some((name) => /^(conftest|test_.*|.*_test)\.py$/.test(name));
  if (!has("pytest.ini") && !configured && !named) return [];
  const leaves = ["__pycache__/", ".venv/", "*.egg-info/"];
  if (has("uv.lock"))
    return [{ test: "uv run --no-sync pytest", install: [hook("uv-sync", "uv sync --frozen")], leaves }];
  if (has("poetry.lock")) {
    const poetry = "env POETRY_VIRTUALENVS_IN_PROJECT=true poetry";
    return [{ test: `${poetry} run pytest`, install: [hook("poetry-install", `${poetry} install`)], leaves }];
  }
  const isPackage = has("setup.py") || /^\[(project|build-system)\]/m.test(text("pyproject.toml"));
  const wanted = [...requirements.map((name) => `-r ${name}`), ...(isPackage ? ["-e .[test,tests,dev]"] : [])];
  // Otherwise the tests of a src layout import an installed copy of the package, and pass whatever a change does.
  const path = has("src") && !has("src/__init__.py") ? `PYTHONPATH="src\${PYTHONPATH:+:$PYTHONPATH}" ` : "";
  const ambient = { test: `${path}python3 -m pytest`, leaves: ["__pycache__/"] };
  if (wanted.length === 0) return [ambient];
  const pip = hook("pip-install", `.venv/bin/python -m pip install pytest ${wanted.join(" ")}`);
  const key = [...requirements, ...["pyproject.toml", "setup.cfg"].filter((name) => has(name))];
  const cache = isPackage ? undefined : { key, paths: [".venv"] };
  const install = [hook("venv", "python3 -m venv .venv"), pip];
  return [ambient, { test: ".venv/bin/python -m pytest", install, cache, leaves }];
}

/** These tools fetch what they need as they test. */
const simple = (found: unknown, test: string, ...leaves: string[]): Recipe[] => (found ? [{ test, leaves }] : []);

/** The kinds of project in a folder. Make comes last, since its target usually runs one of the others. */
export function detect(root: string): Ecosystem[] {
  const has = (...names: string[]): string | undefined => names.find((name) => existsSync(join(root, name)));
  const text = (...names: string[]): string =>
    names.map((name) => has(name) && readFileSync(join(root, name), "utf8")).join("\n");
  const gradle = has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts");
  const makefile = text(has("GNUmakefile", "makefile") ?? "Makefile");
  const target = ["test", "check"].find((name) =>
    new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)* *:(?!:?=)`, "m").test(makefile),
  );
  return Object.entries({
    node: node({ root, has, text }),
    pytest: python({ root, has, text }),
    go: simple(has("go.mod"), "go test ./..."),
    cargo: simple(has("Cargo.toml"), "cargo test --workspace", "target/"),
    maven: simple(has("pom.xml"), `${has("mvnw") ? "./mvnw" : "mvn"} -B test`, "target/"),
    gradle: simple(gradle, `${has("gradlew") ? "./gradlew" : "gradle"} --no-daemon test`, ".gradle/", "build/"),
    make: simple(target, `make ${target}`),
  })
    .map(([name, recipes]) => ({ name, recipes }))
    .filter(({ recipes }) => recipes.length > 0);
}
