import { movingOn } from "./moving-on.js";
import { pluginSuite, runProgram } from "./plugin-suite.js";

const converse = (w, prompt, more = []) =>
  runProgram(w, ["gemini", "-m", "mock-1", "--approval-mode", "yolo", ...more, "-p", prompt], {
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  });

pluginSuite("gemini", {
  scopes: ["global"],
  converse,
  settings: (w) => JSON.parse(w.read(".gemini/settings.json", w.home)),
  leftovers: /^home\/\.gemini\/tmp\//,
});

movingOn("gemini", { converse, resume: (w, prompt) => converse(w, prompt, ["-r", "latest"]) });
