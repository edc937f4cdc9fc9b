import { ANY_DEPTH, compileGlob, type Pattern, patternsMeet } from "./glob.ts";

interface Region {
  included: Pattern[];
  excluded: Pattern[];
}

/** Refuses a glob that is malformed or could take very long to match. */
function compile(globs: string[]): Region {
  return {
    included: globs.filter((glob) => !glob.startsWith("!")).flatMap(compileGlob),
    excluded: globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => compileGlob(glob.slice(1).trimStart())),
  };
}

/** Letter case is ignored because on most Macs and Windows `.KEIYAKU` is the same folder. */
function isOurFolder(step: Pattern[number] | undefined): boolean {
  return typeof step === "string" && step.toLowerCase() === ".keiyaku";
}

export function namesOurFolder(globs: string[]): boolean {
  return compile(globs).included.some((pattern) => pattern.some(isOurFolder));
}

/** Tests paths as git gives them: from the top of the repository, with forward slashes. */
export function regionMatcher(globs: string[]): (path: string) => boolean {
  const { included, excluded } = compile(globs);
  const explicit = included.filter((pattern) => pattern.some(isOurFolder));
  return (path) => {
    const names = path.split("/");
    const matches = (pattern: Pattern): boolean => patternsMeet(pattern, names);
    return (isOurFolder(names[0]) ? explicit : included).some(matches) && !excluded.some(matches);
  };
}

/** False only when no path can be in both. */
export function regionsOverlap(a: string[], b: string[]): boolean {
  const [first, second] = [compile(a), compile(b)];
  const folders = [...first.excluded, ...second.excluded].filter((pattern) => pattern.at(-1) === ANY_DEPTH);
  const remains = (pattern: Pattern): boolean => {
    const firstWild = pattern.findIndex((step) => typeof step !== "string");
    const stem = firstWild < 0 ? pattern : pattern.slice(0, firstWild);
    return !folders.some((folder) => patternsMeet(folder, stem));
  };
  const others = second.included.filter(remains);
  return first.included.filter(remains).some((pattern) => others.some((other) => patternsMeet(pattern, other)));
}
