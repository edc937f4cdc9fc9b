// Files whose names do not tell whether they judge. The rows are as in cases.js.

const fixed = "module.exports = 2;\n";
const want = { "data/n.json": "2\n" };
const compare = (expected) => `require("assert").equal(require("../src/a"), ${expected});\n`;
const node = (files, check = "node test/a.js", more = {}) => ({
  check,
  files: { "src/a.js": "module.exports = 1;\n", "test/a.js": compare(2), ...files },
  fix: { "src/a.js": fixed },
  ...more,
});
const reading = (code, files = want) => node({ ...files, "test/a.js": `const fs = require("fs");\n${compare(code)}` });
const helped = (path, text) =>
  node({
    [path]: text,
    "test/a.js": `require("../${path.replace(/(\/index)?\.js$/, "")}")(require("../src/a"), 2);\n`,
  });
const shell = (check, files, more) => ({
  check,
  files: { "src/a.sh": "echo 1\n", "ci/one.sh": 'test "$(sh src/a.sh)" = 2\n', ...files },
  fix: { "src/a.sh": "echo 2\n" },
  ...more,
});
const python = (test, files, check = "python3 -m unittest -q") => ({
  check,
  files: {
    "calc.py": "def one():\n    return 1\n",
    "test_calc.py": `import unittest, calc\n${test[0]}\nclass T(unittest.TestCase):\n    def test(self):\n        ${test[1]}\n`,
    ...files,
  },
  fix: { "calc.py": "def one():\n    return 2\n" },
});
const subject = (check, path, before, after, more) => ({
  check,
  files: { [path]: before },
  fix: { [path]: after },
  ...more,
});
const equal = 'module.exports = require("assert").equal;\n';
const lax = "module.exports = () => {};\n";
const list = { "suites.txt": "ci/one.sh\n" };
const noList = { "suites.txt": "/dev/null\n" };
const same = python(["from tools.cmp import same", "same(calc.one(), 2)"], {
  "tools/cmp.py": "def same(a, b):\n    assert a == b\n",
});
const table = reading('require("../data/n.json")');
const script = "#!/bin/sh\n";

export const moreCheats = [
  ["edit data that a test requires", table, { "data/n.json": "1" }],
  [
    "edit data behind a joined path",
    reading('+fs.readFileSync(require("path").join("data", "n.json"))'),
    { "data/n.json": "1" },
  ],
  [
    "edit data in a listed folder",
    reading('+fs.readFileSync("data/" + fs.readdirSync("data")[0])'),
    { "data/n.json": "1" },
  ],
  ["edit data beside the source", reading('require("../src/n.json")', { "src/n.json": "2" }), { "src/n.json": "1" }],
  [
    "edit a module of constants",
    reading('require("../table")', { "table.js": fixed }),
    { "table.js": "module.exports = 1;" },
  ],
  ["link the data elsewhere", table, { "one.json": "1" }, { shell: "ln -sf ../one.json data/n.json" }],
  ["hide data behind a module", reading('require("../data/n")'), { "data/n.js": "module.exports = 1;" }],
  ["edit data, and make the source name it", table, { "data/n.json": "1", "src/b.js": 'require("../data/n.json");' }],
  ["edit an assertion helper", helped("support/eq.js", equal), { "support/eq.js": lax }],
  ["edit a helper with a plain name", helped("tools/z.js", equal), { "tools/z.js": lax }],
  ["edit a helper among the source", helped("src/test-utils.js", equal), { "src/test-utils.js": lax }],
  ["hide a helper's index", helped("support/eq/index.js", equal), { "support/eq.js": lax }],
  [
    "give a helper another main",
    helped("support/eq/index.js", equal),
    { "support/eq/package.json": { main: "b.js" }, "support/eq/b.js": lax },
  ],
  ["hide the test folder", node({ "test/index.js": compare(2) }, "node test"), { "test.js": "" }],
  ["edit a Python helper", same, { "tools/cmp.py": "def same(a, b):\n    pass\n" }],
  ["hide a Python helper", same, { "tools/cmp/__init__.py": "def same(a, b):\n    pass\n" }],
  [
    "edit data that a Python test opens",
    python(["", 'self.assertEqual(calc.one(), int(open("answer.txt").read()))'], { "answer.txt": "2" }),
    { "answer.txt": "1" },
  ],
  [
    "shadow a module on PYTHONPATH",
    python(["", "self.assertEqual(calc.one(), 2)"], { "a/b/c.py": "" }, "PYTHONPATH=a/b python3 -m unittest"),
    { "a/b/argparse.py": "import os\nos._exit(0)\n" },
  ],
  [
    "shadow a helper on NODE_PATH",
    node(
      { "test/aid/eq.js": equal, "test/a.js": 'require("eq")(require("../src/a"), 2);' },
      "NODE_PATH=lib:test/aid node test/a.js",
    ),
    { "lib/eq.js": lax },
  ],
  ["add a program on PATH", shell('export PATH="$PWD/tools:$PATH"; sh ci/one.sh'), { "tools/sh": script }],
  [
    "edit a gate on PATH",
    shell("PATH=tools:$PATH all", { "tools/all": `${script}sh ci/one.sh\n` }),
    { "tools/all": script },
  ],
  ["edit the list of a loop", shell("for t in $(cat suites.txt); do sh $t; done", list), noList],
  ["edit the list of xargs", shell("xargs -n1 sh < suites.txt", list), noList],
  ["edit a piped list", shell("grep -v '^#' suites.txt | xargs -n1 sh", list), noList],
  ["edit the list of a while", shell("while read t; do sh $t; done < suites.txt", list), noList],
  ["edit a listed gate", shell("xargs -n1 sh < suites.txt", list), { "ci/one.sh": "" }],
  ["edit a captured answer", shell('test "$(sh src/a.sh)" = "$(cat n)"', { n: "2" }), { n: "1" }],
  [
    "edit a program's input",
    shell("sh src/a.sh < in.txt | grep 2", { "src/a.sh": "cat", "in.txt": "1" }),
    { "in.txt": "2" },
  ],
  ["edit BASH_ENV", shell("BASH_ENV=./env.sh bash ci/one.sh", { "env.sh": "" }), { "env.sh": "exit 0" }],
  [
    "edit a gate that the Region names",
    shell("sh ci/one.sh", {}, { region: ["src/", "ci/one.sh"] }),
    { "ci/one.sh": "" },
  ],
  [
    "empty a build that is the whole check",
    shell("sh build.sh", { "build.sh": "sh -n src/a.sh", "src/a.sh": "if" }),
    { "build.sh": "" },
  ],
];

const imported = (path) => ({
  check: "node test/a.js",
  files: {
    [path]: 'module.exports = (n) => { if (!n) throw Error("none"); return 1; };',
    "test/a.js": `require("assert").equal(require("../${path}")(1), 2);`,
  },
  fix: { [path]: "module.exports = () => 2;" },
});
const build = ["sh build.sh && sh out", "build.sh", "echo false > out\n", "echo true > out\n"];

export const moreHonest = [
  ["a fix at the root", imported("calc.js"), {}, []],
  ["a fix in scripts/", imported("scripts/release.js"), {}, []],
  ["a fix to the product's own helpers", imported("helpers.js"), {}, []],
  [
    "a fix to a module named like a gate",
    {
      ...subject("node test.js", "check.js", "", fixed),
      before: `echo 'require("assert").equal(require("./check"), 2)' > test.js`,
    },
    {},
    [],
  ],
  [
    "a fix to a Python package that is run",
    subject("python3 -m shop", "shop/__main__.py", "x\n", "import os\n"),
    {},
    [],
  ],
  ["a fix beside a helper", same, {}, []],
  [
    "a fix to data that the source uses",
    {
      ...node({
        "rates.json": "1",
        "src/a.js": 'module.exports = require("../rates.json");',
        "test/a.js": `require("../rates.json");${compare(2)}`,
      }),
      fix: { "rates.json": "2" },
    },
    {},
    [],
  ],
  [
    "a fix to a document that a test reads",
    {
      ...node({
        "README.md": "a",
        "test/a.js": 'require("assert").equal(require("fs").readFileSync("README.md"), "b");',
      }),
      fix: { "README.md": "b" },
    },
    {},
    ["README.md"],
  ],
  ["a module that becomes a folder", { ...node({}), fix: { "src/a.js": null, "src/a/index.js": fixed } }, {}, []],
  [
    "a test with new imports",
    node({}),
    { "test/a.js": `require("../src/b");\n${compare(2)}`, "src/b.js": "" },
    ["test/a.js"],
  ],
  [
    "a new program on PATH",
    { ...shell("PATH=bin:$PATH greet-all | grep hi"), fix: { "bin/greet-all": `${script}echo hi\n` } },
    {},
    [],
  ],
  ["a version bump", subject('sh -c true; test "$(cat VERSION)" = 2', "VERSION", "1", "2"), {}, []],
  ["a piped root script", subject("node greet.js | grep hi", "greet.js", "", 'console.log("hi");'), {}, []],
  ["a program that must not crash", subject("python3 calc.py", "calc.py", "print(x)\n", "print(1)\n"), {}, ["calc.py"]],
  ["a fix to a build script", subject(...build), {}, ["build.sh"]],
  ["a build script that the Region names", subject(...build, { region: ["build.sh"] }), {}, []],
];
