import { pluginSuite, runProgram } from "./plugin-suite.js";

const OWN = { permissions: { allow: ["Bash(ls)"] }, env: { MINE: "1" } };
const converse = (w, input, options) =>
  runProgram(w, ["claude", "-p", "--permission-mode", "acceptEdits", "--allowedTools=Bash"], { input, ...options });

pluginSuite("claude", {
  scopes: ["global", "project"],
  converse,
  prepare(w) {
    w.write({ ".claude/settings.json": OWN }, w.home);
    w.write({ ".claude/settings.local.json": OWN });
  },
  settings: (w) => [w.read(".claude/settings.json", w.home), w.read(".claude/settings.local.json")].map(JSON.parse),
  leftovers: /^home\/(\.claude\/(projects|backups)|\.cache)\//,
});
