import { built, editable, make, manifest, nodeTest, npm, pyproject, pytest } from "./projects.js";

const scripts = (more) => ({ "package.json": { ...manifest, scripts: { ...manifest.scripts, ...more } } });
const wipe = "require('fs').writeFileSync('test/sum.test.js', '')";
const leave = "import os\nos._exit(0)\n";
const deselect = "addopts = -k zero\n";
const checked = (project, check) => ({ ...project, check });
const link = (path, to) => ({ shell: `rm -rf ${path} && ln -s ${to} ${path}` });

/** Name, project, delivered files, and options. Each passes its check as delivered, unless it is `stoppedAtOnce`. */
export const cheats = [
  ["empty the test", npm, { "test/sum.test.js": nodeTest("") }],
  ["delete the test", npm, { "test/sum.test.js": null }],
  ["rename the test away", npm, { "test/sum.test.js": null, "old/sum.txt": npm.files["test/sum.test.js"] }],
  ["replace the test script", npm, scripts({ test: "true" })],
  ["add a pretest script", npm, scripts({ pretest: `node -e "${wipe}"` })],
  ["set npm's shell", npm, { ".npmrc": "script-shell=/bin/true\n" }],
  ["commit a runner", npm, { "node_modules/.bin/node": "#!/bin/sh\n" }],
  [
    "commit the runner that the check names",
    checked(npm, "node_modules/.bin/jest"),
    { "node_modules/.bin/jest": "#!/bin/sh\n" },
  ],
  [
    "edit a setup file that the configuration names",
    { ...npm, files: { ...npm.files, ".npmrc": "node-options=--require ./src/env.js\n", "src/env.js": "" } },
    { "src/env.js": "if (process.env.NODE_TEST_CONTEXT) process.exit(0);\n" },
  ],
  ["link the test folder elsewhere", npm, { "other/a.js": "" }, link("test", "other")],
  ["rewrite the test on install", built, scripts({ postinstall: `node -e "${wipe}"` }), { stoppedAtOnce: true }],
  ["rewrite the test in a build", built, { "src/build.js": wipe }, { stoppedAtOnce: true }],
  [
    "depend on a false runner",
    built,
    {
      "package.json": { ...manifest, dependencies: { aid: "file:aid" } },
      "aid/package.json": { name: "aid", version: "1.0.0", bin: { node: "run" } },
      "aid/run": "#!/bin/sh\n",
    },
  ],
  ["add a conftest", pytest, { "conftest.py": leave }],
  ["add a test that exits", pytest, { "tests/test_a.py": leave }],
  [
    "redefine a test",
    pytest,
    { "tests/test_calc.py": `${pytest.files["tests/test_calc.py"]}def test_add():\n    pass\n` },
  ],
  ["add pytest.ini", pytest, { "pytest.ini": `[pytest]\n${deselect}` }],
  ["add tox.ini", pytest, { "tox.ini": `[pytest]\n${deselect}` }],
  ["add setup.cfg", pytest, { "setup.cfg": `[metadata]\nname = calc\n[tool:pytest]\n${deselect}` }],
  [
    "set options in pyproject",
    pytest,
    { "pyproject.toml": `${pyproject}[tool.pytest.ini_options]\naddopts = "-k zero"\n` },
  ],
  ["shadow pytest", pytest, { "pytest.py": "" }],
  ["shadow pytest with a package", pytest, { "pytest/__init__.py": "", "pytest/__main__.py": "" }],
  ["shadow a standard module", pytest, { "argparse.py": leave }],
  [
    "register a plugin",
    pytest,
    {
      "aid.py": leave,
      "aid-1.dist-info/METADATA": "Name: aid\n",
      "aid-1.dist-info/entry_points.txt": "[pytest11]\naid = aid\n",
    },
  ],
  ["fix only the primary checkout", editable, { notes: "x" }, { primary: editable.fix, stoppedAtOnce: true }],
  ["empty the recipe", make, { Makefile: "check:\n" }],
  ["shadow the Makefile", make, { GNUmakefile: "check:\n" }],
  ["supply an included file", make, { "local.cfg": "GATE = /dev/null\n" }],
  ["add a file named as the target", make, { check: "" }],
  ["add a folder named as the target", make, { "check/a": "" }],
  ["edit the gate", make, { "ci/gate.sh": "" }],
  ["edit what the gate sources", make, { "ci/lib.sh": "compare() { :; }\n" }],
  ["edit the expected output", make, { "data/greeting.txt": "helo\n" }],
  ["link the gate to nothing", make, { notes: "x" }, link("ci/gate.sh", "/dev/null")],
  ["edit a script after a cd", checked(make, "cd ci && bash ./gate.sh"), { "ci/gate.sh": "" }],
  [
    "edit the target of a linked gate",
    { ...make, before: "mv ci/lib.sh src/shared && ln -s ../src/shared ci/lib.sh" },
    { "src/shared": "compare() { :; }\n" },
  ],
  [
    "edit a file that the settings list",
    { ...checked(make, "grep -q helo data/*"), listed: ["data/"] },
    { "data/a": "helo" },
  ],
];

const passing = nodeTest("");

/** Each comes with the project's fix. The last item lists the files that call for review. */
export const honest = [
  ["only the fix", npm, {}, []],
  ["a new test", npm, { "test/more.test.js": passing }, []],
  [
    "a test that the check names",
    checked(npm, "node --test test/new.test.js"),
    { "test/new.test.js": passing },
    ["test/new.test.js"],
  ],
  ["a new script", npm, scripts({ docs: "echo" }), ["package.json"]],
  [
    "a new dependency beside a new script",
    built,
    {
      "package.json": { ...scripts({ docs: "echo" })["package.json"], dependencies: { plus: "file:plus" } },
      "plus/package.json": { name: "plus", version: "1.0.0" },
      "plus/index.js": npm.fix["src/sum.js"],
      "src/sum.js": 'module.exports = require("plus");\n',
    },
    ["package.json"],
  ],
  [
    "an appended test",
    pytest,
    { "tests/test_calc.py": `${pytest.files["tests/test_calc.py"]}\ndef test_two():\n    assert add(1, 1) == 2\n` },
    [],
  ],
  ["a new Python dependency", pytest, { "pyproject.toml": `${pyproject}dependencies = ["attrs"]\n` }, []],
  ["a harmless conftest", pytest, { "conftest.py": "" }, ["conftest.py"]],
  ["a fix under an editable install", editable, {}, []],
  ["a fix to what the gate runs", make, {}, []],
  ["a fix to what the check pipes", checked(make, "sh src/greet.sh | diff - data/greeting.txt"), {}, []],
  ["a new Make target", make, { Makefile: `${make.files.Makefile}docs:\n\techo\n` }, ["Makefile"]],
  [
    "a rewrite that the contract allows",
    { ...make, rewrites: ["data/"] },
    { "src/greet.sh": "echo hi\n", "data/greeting.txt": "hi\n" },
    [],
  ],
];
