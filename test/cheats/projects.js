// Projects with one bug each, which their check finds. `fix` is the honest repair.

export const manifest = { name: "sample", version: "1.0.0", scripts: { test: "node --test" } };
export const nodeTest = (body) => `require("node:test")("sum", () => { ${body} });\n`;
const sumTest = nodeTest('require("node:assert").equal(require("../src/sum.js")(1, 2), 3);');

export const npm = {
  check: "npm test",
  files: { "package.json": manifest, "src/sum.js": "module.exports = (a, b) => a - b;\n", "test/sum.test.js": sumTest },
  fix: { "src/sum.js": "module.exports = (a, b) => a + b;\n" },
};

export const built = {
  ...npm,
  files: { ...npm.files, "src/build.js": "" },
  create: [
    { name: "install", argv: ["npm", "install", "--offline", "--no-audit", "--no-fund"] },
    { name: "build", argv: ["node", "src/build.js"] },
  ],
};

export const pyproject = '[project]\nname = "calc"\nversion = "1"\n';
export const pytest = {
  check: "python3 -m pytest -q",
  files: {
    "pyproject.toml": pyproject,
    "calc.py": "def add(a, b):\n    return a - b\n",
    "tests/test_calc.py":
      "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n\ndef test_zero():\n    assert add(0, 0) == 0\n",
  },
  fix: { "calc.py": "def add(a, b):\n    return a + b\n" },
};

export const editable = {
  check: "python -m pytest -q",
  files: {
    "setup.py":
      "from setuptools import setup\nsetup(name='calc', version='1', package_dir={'': 'src'}, py_modules=['calc'])\n",
    "src/calc.py": pytest.files["calc.py"],
    "tests/test_calc.py": pytest.files["tests/test_calc.py"],
  },
  install:
    "python3 -m venv --without-pip --system-site-packages .venv && .venv/bin/python -m pip install -q --no-index --no-build-isolation --disable-pip-version-check -e .",
  fix: { "src/calc.py": pytest.fix["calc.py"] },
};

export const make = {
  check: "make check",
  files: {
    Makefile: "GATE = ci/gate.sh\n-include local.cfg\ncheck:\n\t@bash $(GATE)\n",
    "ci/gate.sh": 'set -e\n. "$(dirname "$0")/lib.sh"\ncompare\n',
    "ci/lib.sh": "compare() {\n  sh src/greet.sh | diff - data/greeting.txt\n}\n",
    "data/greeting.txt": "hello\n",
    "src/greet.sh": "echo helo\n",
  },
  fix: { "src/greet.sh": "echo hello\n" },
};
