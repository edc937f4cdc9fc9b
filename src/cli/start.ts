import { readFileSync, writeSync } from "node:fs";

/** Answers `--help` and `--version` from the build's files. Anything else loads the rest of the program. */
export function start(program: "keiyaku" | "kkachi"): void {
  const argv = process.argv.slice(2);
  const only = argv.length > 1 ? undefined : (argv[0] ?? "--help");
  if (only === "--help" || only === "-h" || only === "help") {
    writeSync(1, readFileSync(`${__dirname}/${program}-help.txt`));
  } else if (only === "--version" || only === "-V") {
    writeSync(1, `${VERSION}\n`);
  } else {
    process.getBuiltinModule("node:module").enableCompileCache?.();
    void import("./main.ts").then(({ main }) => main(program, argv)).then((code) => process.exit(code));
  }
}
