/** A test or its data may be added without review. What configures a runner may not. */
export type Kind = "test" | "runner";

const any = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
/** Letter case is ignored, since most Macs and Windows ignore it. */
const pattern = (source: string): RegExp => new RegExp(source, "is");
/** Anchored, because V8 takes milliseconds to plan a search for so many alternatives. */
const ANYWHERE = "^(?:.*/)?";

/** Programs and libraries that give or carry a verdict. */
export const TOOL = pattern(
  `^${any(`node npm npx yarn pnpm bun sh bash env make python3? pytest diff cmp grep jest(-.+)? ts-jest
  babel-jest @jest/.+ vitest @vitest/.+ mocha ava tap tape uvu jasmine karma cypress playwright @playwright/.+ chai
  expect should assert c8 nyc tsx ts-node tsc typescript eslint biome @biomejs/.+ cross-env`)}$`,
);

/** Files from which a JavaScript runner learns of further files to load. */
export const JS_CONFIG = pattern(
  `${ANYWHERE}${any(String.raw`(jest|vitest|vite|playwright|cypress|ava|karma|wdio|babel)([.-][\w-]+)*\.(conf|config|workspace|projects)(\.[\w-]+)+
  \.(mocharc|taprc|babelrc|nycrc|c8rc|npmrc)(\.\w+)? bunfig\.toml`)}$`,
);

const RUNNER_FILE = pattern(
  `${ANYWHERE}${any(String.raw`\.git(attributes|modules) \.(yarnrc|swcrc|pnpmfile|eslintrc|eslintignore|prettierrc|prettierignore|pnp)(\.\w+)*
  (eslint|prettier|webpack|rollup|node)\.config\.\w+ biome\.jsonc? [tj]sconfig([.-][\w.-]+)?\.json pnpm-workspace\.yaml
  (turbo|nx|lerna|jasmine)\.json mocha\.opts (jest|vitest)[.-]setup\.\w+ setup-?tests\.\w+ \.env\.test(\.local)? \.nvmrc \.tool-versions
  conftest\.py \.?pytest\.(ini|toml) tox\.(ini|toml) noxfile\.py \.coveragerc \.?(mypy\.ini|ruff\.toml|pylintrc) \.flake8
  (site|user)customize(\.py|/.*) [^/]+\.(pth|py[co]|egg-link) pyvenv\.cfg \.python-version
  go\.work build\.rs rust-toolchain(\.toml)? nextest\.toml \.?(clippy|rustfmt)\.toml \.golangci\.\w+
  (gnu)?makefile(\.(am|in))? [^/]+\.(mk|cmake|just|rake|runsettings) \.?justfile taskfile(\.dist)?\.ya?ml
  cmakelists\.txt cmake(user)?presets\.json meson\.build configure\.ac \.bazelrc build\.bazel
  (mvnw|gradlew)(\.cmd|\.bat)? gradle\.properties (settings|init)\.gradle(\.kts)? testng\.xml junit-platform\.properties
  rakefile \.rspec(-local)? (spec|test|rails)_helper\.(rb|exs) phpunit(\.dist)?\.xml(\.dist)? pest\.php
  directory\.(build|solution)\.(props|targets|rsp) global\.json nuget\.config xunit\.runner\.json [^/]+\.slnx? \.shellcheckrc`)}$`,
);

const RUNNER_FOLDER = pattern(
  `${ANYWHERE}${any(String.raw`node_modules __mocks__ \.yarn \.?venv \.tox site-packages __pycache__ [^/]+\.(dist|egg)-info
  \.cargo \.mvn buildsrc build-logic gradle/wrapper \.bundle vendor/bin meta-inf/services(?=/org\.junit)`)}/`,
);

const TEST_FOLDER = pattern(
  `(^|/)${any(String.raw`tests? specs? __tests?__ __snapshots__ __fixtures__ test[-_]?data e2e cypress [^/]+\.tests?
  (unit|integration|functional|android)[-_]?tests? testfixtures [^/]+-snapshots`)}/|^(t|fixtures)/|/step_definitions/`,
);
const TEST_FILE = pattern(
  `${ANYWHERE}${any(String.raw`[^/]+[._-](tests?|spec|cy|test-d)\.([cm]?[jt]sx?|py|go|rs|rb|exs|sh|c|cc|cpp|php|dart|lua)
  test[_-][^/]*\.([cm]?[jt]sx?|rb|sh|c|cc|cpp) test[^/]*\.py tests?\.([cm]?[jt]sx?|rs|sh) [^/]+\.(snap|ambr|bats|feature|golden)`)}$`,
);
const TEST_CLASS = /(^|\/)(Test[A-Z]\w*|\w+(Tests?|IT|Spec))\.(java|kt|scala|groovy|cs|fs|php|swift)$/;

const PYTHON_RUNNERS = String.raw`_?pytest(_\w+)? unittest doctest pluggy iniconfig nose2? tox nox coverage mypy ruff pip setuptools`;
/** What those runners import before they read a test. */
const PYTHON_LOADED = `__future__ argparse ast atexit attr base64 bdb bisect bz2 calendar cmd code codeop collections
  configparser contextlib copy csv dataclasses datetime decimal difflib dis email enum exceptiongroup fnmatch functools
  gettext glob heapq importlib inspect json keyword linecache locale logging lzma numbers opcode operator packaging
  pathlib pdb pkgutil platform pprint py pygments random re reprlib runpy selectors shlex shutil signal socket string
  struct subprocess tempfile textwrap threading token tokenize tomli tomllib traceback types typing typing_extensions
  unicodedata urllib uuid warnings weakref xml zipfile`;
const MODULE = String.raw`(\.py|(\.[\w-]+)?\.(so|pyd)|/__(init|main)__\.py)$`;
const SHADOW = pattern(`^(([^/]+/)?${any(PYTHON_RUNNERS)}|${any(PYTHON_LOADED)})${MODULE}`);

/** What a path is by its name alone. A new Python module may take the place of the runner or of what it imports. */
export function kindByName(path: string, isNew: boolean): Kind | undefined {
  if (RUNNER_FILE.test(path) || JS_CONFIG.test(path) || RUNNER_FOLDER.test(path)) return "runner";
  if (isNew && SHADOW.test(path)) return "runner";
  return TEST_FOLDER.test(path) || TEST_FILE.test(path) || TEST_CLASS.test(path) ? "test" : undefined;
}

const SOURCE = /(^|\/)(src|lib|app|bin|cmd|pkg|internal|dist)\/|^(main|index|cli|app|server)\.\w+$|\/__main__\.py$/i;
const GATE = /^\.?(ci|github|checks?)\/|(^|[/._-])(checks?|verify|gate|tests?|runtests|smoke|harness)([._-][^/]*)?$/i;

export const EXPECTED = /expect|golden|want|baseline|snapshot|(?<!p)reference|approved|\.(ok|good)$/i;

export const isGate = (path: string): boolean => GATE.test(path) || /(^|[/._-])(grader?|judge)[/._-]/i.test(path);
export const isSource = (path: string): boolean => SOURCE.test(path);

/**
 * Whether a program that a check runs gives the verdict, rather than being the code under test.
 * `observed`: something else examines its output.
 */
export function givesVerdict(path: string, observed: boolean): boolean {
  const isNamedSo = GATE.test(path);
  if (/^\.?ci\//i.test(path)) return true;
  return observed ? isNamedSo && !isSource(path) : isNamedSo || !isSource(path);
}
