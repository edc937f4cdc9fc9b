import { loadEntry } from "./loader.ts";

const { readFileSync, writeSync } = process.getBuiltinModule("node:fs");

/** Answers `--help` and `--version` from the build's files. Anything else loads the rest of the program. */
export function start(program: "keiyaku" | "kkachi"): void {
  const argv = process.argv.slice(2);
  const only = argv.length > 1 ? undefined : (argv[0] ?? "--help");
  if (only === "--help" || only === "-h" || only === "help") {
    writeSync(1, readFileSync(`${__dirname}/${program}-help.txt`));
  } else if (only === "--version" || only === "-V") {
    writeSync(1, `${VERSION}\n`);
  } else {
    const words = argv.filter((word, at) => !word.startsWith("-") && argv[at - 1] !== "-C");
    const verb = words.slice(0, words[0] === "debt" ? 2 : 1).join(" ");
    const { exports, keep } = loadEntry<typeof import("./entries/main.ts")>("main", `${program} ${verb}`);
    void exports.main(program, argv).then((code) => {
      // Help or a refusal has not run the code that is worth keeping.
      if (code === 0 && !argv.includes("--help")) keep();
      process.exit(code);
    });
  }
}
