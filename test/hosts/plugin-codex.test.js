import { movingOn } from "./moving-on.js";
import { pluginSuite, runProgram } from "./plugin-suite.js";

const CONFIG = ".codex/config.toml";
const OWN = `\n[hooks.state]\n[hooks.state."mine:stop:0:0"]\ntrusted_hash = "sha256:0"\n`;
const exec = (w, input, more = []) =>
  runProgram(w, ["codex", "exec", "-s", "workspace-write", "-c", "approval_policy=never", ...more, "-"], { input });

function prepare(w) {
  const config = w.read(CONFIG, w.home).replace("plugins = false", "plugins = true");
  w.write({ [CONFIG]: `# Mine\n${config}[projects."${w.root}"]\ntrust_level = "trusted"\n${OWN}` }, w.home);
}

pluginSuite("codex", {
  scopes: ["global"],
  loop: "$keiyaku:kkachi-loop",
  // Codex puts a server's tools in a namespace, and lists skills by name alone.
  tool: /^debt_next$/,
  skills: ["- keiyaku:keiyaku:", "- keiyaku:kkachi:"],
  converse: exec,
  prepare,
  settings: (w) => w.read(CONFIG, w.home),
  leftovers: /^home\/\.codex\/(sessions\/|[^/]*\.sqlite)/,
});

movingOn("codex", { prepare, converse: exec, resume: (w, input) => exec(w, input, ["resume", "--last"]) });
