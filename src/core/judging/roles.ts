import { EXPECTED, isGate, isSource } from "./names.ts";
import { commandsOf } from "./shell.ts";

/** What a file with an ordinary name is to a check. A doubtful one is reviewed, but not put back. */
export type Role = "judge" | "doubtful" | "subject";

/** A test, or a script that a check runs, which refers to the file in question. */
export interface User {
  path: string;
  asserts: boolean;
  /** Whether it refers to any code that could be under test. */
  hasSubject: boolean;
}

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|rb|php|java|kts?|scala|cs|swift|c|cc|cpp|h|hpp|exs?|lua|pl|dart|(ba|z)?sh|bats)$/i;
const TEST_AID =
  /(^|[/._-])(test(ing|lib|kit|utils?|helpers?)?|fixtures?|mocks?|matchers?|assert(s|ions?)?|harness|expect(ed|ations?)|golden|oracle)([/._-]|$)/i;
const MAYBE_AID = /(^|[/._-])(support|helpers?|eq|equals?|same|compare|checks?|verify|qa)([/._-]|$)/i;
const FRAMEWORK = /(?:require\(|from|import)\s*["']?(?:node:test|chai|vitest|@jest\/\w+|pytest|unittest)\b/;
const COMPARER =
  /(?:def|function|func|const|exports\.)\s*(?:assert|expect|(?:check|verify|eq|equal|same)\b|(?:check|must)_?(?:eq|same))/i;
const FAILS = /\bassert|\b(?:throw|raise|exit|panic)\b/i;
const ASSERTS = /\bassert\b|\.assert|assert\w*!|\bexpect\(|\.should\b|\bt\.\w+\(|\b(?:throw|raise|exit)\b/;
const PRODUCT = /\.(md|rst|html?|css|svg|sql|tf|proto)$|(^|\/)(dockerfile|\.gitignore|licen[sc]e|version)$/i;
const HANDLES_PATHS = /join|resolve|dir|glob|path|open|read|walk/i;

export const isCode = (path: string, text = ""): boolean => CODE.test(path) || text.startsWith("#!");
export const asserts = (text: string): boolean => ASSERTS.test(text);
export const mayAidTests = (path: string): boolean => TEST_AID.test(path) || /(^|\/)support\//.test(path);
/** Code in a source folder is under test, unless its name says otherwise. */
export const isPlainSource = (path: string): boolean => isSource(path) && isCode(path) && !TEST_AID.test(path);

/** The name by which a module is imported. */
export const moduleOf = (path: string): string =>
  path.replace(/\/package\.json$|(\/(index|__init__|__main__))?\.([cm]?[jt]sx?|json|py|rb)$/, "");

/** Whether a loader that is asked for their common module name may prefer `added` to `old`. */
export function outranks(added: string, old: string): boolean {
  const rank = (path: string): number =>
    [/\/__init__\.py$/, /\/package\.json$/, /\/(index|__main__)\.\w+$/, /\.json$/, /\.\w+$/, /$/]
      .map((ending, at) => (ending.test(path) ? [1, 4, 5, 3, 2, 0][at] : undefined))
      .find((found) => found !== undefined) ?? 0;
  return rank(added) <= rank(old) && (rank(added) === 0 || added.endsWith(".py") === old.endsWith(".py"));
}

/** The ends of the paths that a program spells out, in lower case. A name that it computes leaves its folder. */
export function referencesOf(path: string, text: string): Set<string> {
  const found = new Set<string>();
  const add = (name: string): void => {
    const parts = name.toLowerCase().split("/");
    const isFixed = (part: string): boolean => /^[\w@. +-]+$/.test(part) && !/^\.+$/.test(part);
    const last = parts.findLastIndex(isFixed);
    const first = parts.findLastIndex((part, at) => at < last && !isFixed(part));
    if (last >= 0) found.add(parts.slice(first + 1, last + 1).join("/"));
  };
  if (/\.(bats|(ba|z)?sh)$/.test(path) || /^#!.*sh\b/.test(text)) {
    for (const { words, inputs } of commandsOf(text)) for (const word of [...words, ...inputs]) add(word);
    return found;
  }
  for (const line of text.split("\n")) {
    if (/^\s*(\/\/(?!go:embed)|# |\* )/.test(line)) continue;
    const handlesPaths = HANDLES_PATHS.test(line);
    for (const [, name = ""] of line.matchAll(/(?:["'`]|go:embed )([^"'`\r]{1,300})(?=["'`\r]|$)/g)) {
      for (const one of new Set([name, ...name.split(" ")])) if (handlesPaths || /[./]/.test(one)) add(one);
    }
    const [, from = "", names] = /^\s*(?:from \.*([\w.]*) )?import \(?([\w., ]*)\s*(?:$|[#;)])/.exec(line) ?? [];
    if (names === undefined) continue;
    for (const name of ["", ...names.split(/[, ]+/)]) {
      const module = [from, name].filter(Boolean).join(".").replaceAll(".", "/");
      if (module) for (const ending of [".py", "/__init__.py"]) add(module + ending);
    }
  }
  return found;
}

/** The references that would lead to a file. Data is also reached by listing its folder. */
export function namesOf(path: string, byFolder: boolean): string[] {
  const lower = path.toLowerCase();
  const ends = (name: string): string[] => name.split("/").map((_, at, parts) => parts.slice(at).join("/"));
  const folders = byFolder ? [1, 2].map((up) => lower.split("/").slice(0, -up).join("/")) : [];
  return [lower, moduleOf(lower), ...folders.filter((name) => name && !/(^|\/)(src|lib|app)$/.test(name))].flatMap(
    ends,
  );
}

/** The role of a file that tests refer to, supposing that no source does. */
export function roleAmongTests(path: string, text: string, users: User[]): Role {
  if (users.length === 0) return "subject";
  const name = moduleOf(path.toLowerCase()).replace(/.*\//, "");
  const isNamesake = users.some((user) =>
    user.path
      .toLowerCase()
      .split(/[/._-]/)
      .slice(-4)
      .includes(name),
  );
  const hasSubject = users.some((user) => user.hasSubject);
  const isData = !isCode(path, text);
  if (isData || (/\.([cm]?[jt]s|py)$/.test(path) && !/\(|=>/.test(text))) {
    if (EXPECTED.test(path) || TEST_AID.test(path)) return "judge";
    if (!isData && (isNamesake || !hasSubject)) return "subject";
    return hasSubject && !PRODUCT.test(path) ? "judge" : "doubtful";
  }
  if (isNamesake && users.some((user) => user.asserts)) return "subject";
  if (TEST_AID.test(path) || FRAMEWORK.test(text)) return "judge";
  const seemsAid = MAYBE_AID.test(path) || COMPARER.test(text);
  const hasAssert = /\bassert/.test(text);
  // A test with no assertion of its own leaves the verdict to something that it imports.
  const isRelied = users.every((user) => !user.asserts) && (hasAssert || (seemsAid && FAILS.test(text)));
  if (isRelied || (hasSubject && ((COMPARER.test(text) && FAILS.test(text)) || (seemsAid && hasAssert))))
    return "judge";
  if (/(^|\/)support\//.test(path) && hasSubject) return "judge";
  return seemsAid && hasSubject ? "doubtful" : "subject";
}

const REACHES_FILES = /\b(require|import|open|include|load|use|system|exec|glob|file|dir|fetch|argv|stdin)|`/i;
const RUNS_OTHERS = /\b(require|import|exec|eval|system|popen|spawn)/i;
const STANDARD_IMPORT =
  /^(import|from) (sys|os|math|json|re|csv|argparse|pathlib|datetime|collections)( import .*)?\s*$|(require\(|^import .* from )["'](node:)?(fs|path|os|util|readline)["']/gm;
const HARMLESS_IMPORT = /^import (sys|math|json|re)\s*$|require\(["'](node:)?assert["']\)/gm;

/** The role of a file that `script` runs or compares against. `isNamed`: the Region spells out its path. */
export function roleInCheck(path: string, text: string, script: string, isNamed: boolean): Role {
  if (isGate(path) || EXPECTED.test(path)) return "judge";
  const givesVerdict = FAILS.test(text) || /test|\b(diff|cmp|grep|check)\b|\[ /.test(text);
  if (isNamed) return givesVerdict ? "doubtful" : "subject";
  const commands = commandsOf(script).filter(({ words }) => !/^(echo|printf|true|exit)$/.test(words[0] ?? ""));
  const at = commands.findIndex(({ words }) => words.slice(0, 2).some((word) => word.replace(/^\.\//, "") === path));
  if (at < 0 || commands[at]?.words.some((word) => /^(source|\.|diff|cmp|comm)$/.test(word))) return "judge";
  // What a build makes is examined by the commands after it.
  const isBuild = /(^|\/)(build|compile|gen(erate)?)\b[^/]*$/.test(path) && at < commands.length - 1;
  if (isBuild && !/test|\b(diff|cmp|check)\b/.test(text)) return "doubtful";
  // A program that looks at nothing else can only be trying itself.
  const isAlone = /\.([cm]?[jt]s|py)$/.test(path)
    ? !REACHES_FILES.test(text.replace(HARMLESS_IMPORT, "")) ||
      !(givesVerdict || RUNS_OTHERS.test(text.replace(STANDARD_IMPORT, "")))
    : /\.(ba)?sh$/.test(path) && commandsOf(text).every(({ words }) => /^(echo|printf|set|exit)$/.test(words[0] ?? ""));
  return isAlone ? "doubtful" : "judge";
}
