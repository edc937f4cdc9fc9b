/** One simple command. `observed`: its output is piped on, captured or kept in a file. */
export interface Command {
  words: string[];
  /** Files that it reads as standard input. */
  inputs: string[];
  observed: boolean;
  /** The words of the command that its output becomes part of. */
  within?: string[] | undefined;
  /** Whether what it reads is taken as a list, by `xargs` or a loop. */
  lists?: boolean;
}

/** Stands for text that is only known when the script runs. */
export const UNKNOWN = "\u0001";
/** Parts the values of a loop variable. */
export const EITHER = "\u0002";
const MAX_WORD = 4096;
const PREFIX =
  /^(if|then|else|elif|do|while|until|!|\{|time|exec|command|env|export|local|readonly|nice|nohup|timeout|xargs|cross-env|npx|bunx|c8|nyc|-.*|[\d.]+[smh]?)$/;
const LAUNCHER = /^((uv|poetry|pipenv|pdm|hatch|coverage) run|(bundle|npm|pnpm|yarn) exec)$/;
const TOKEN = /\\.|'[^']*'|\$\(|[<>]\(|\$\{[^{}\n]*\}|\$\w+|\|\||&&|\d?>&[\d-]|[\d&]?>>?|<<<?|[\w./-]+|./sy;

/** The commands of a shell script, roughly: enough to tell which files it names, and for what. */
export function commandsOf(script: string, searched: [variable: string, folder: string][] = []): Command[] {
  const commands: Command[] = [];
  const variables = new Map<string, string>();
  const frame = (observed: boolean, closer: string) => ({
    ...{ words: [] as string[], inputs: [] as string[], word: undefined as string | undefined },
    ...{ redirect: "", quoted: false, kept: false, observed, closer },
  });
  const outer: ReturnType<typeof frame>[] = [];
  let now = frame(false, "");
  const add = (text: string): void => {
    now.word = ((now.word ?? "") + text).slice(0, 16 * MAX_WORD);
  };
  const endWord = (): void => {
    if (now.word === undefined) return;
    if (now.redirect === "<") now.inputs.push(now.word);
    else if (!now.redirect) now.words.push(now.word);
    else if (/^[1&]?>/.test(now.redirect) && !/^\/dev\/|\blog$/.test(now.word)) now.kept = true;
    now.word = undefined;
    now.redirect = "";
  };
  const endCommand = (piped: boolean, feedsList = false): void => {
    endWord();
    const { words, inputs } = now;
    if (words[0] === "for") variables.set(words[1] ?? "", words.slice(3).join(EITHER).slice(0, MAX_WORD));
    let start = 0;
    for (; start < words.length; start++) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(words[start] ?? "") ?? [];
      if (name) variables.set(name, value.slice(0, MAX_WORD));
      if (name === "NODE_OPTIONS") commands.push({ words: ["node", ...value.split(" ")], inputs: [], observed: false });
      if (name === "BASH_ENV") commands.push({ words: [".", value], inputs: [], observed: false });
      if (name && /^(|PYTHON|NODE_)PATH$/.test(name))
        for (const folder of value.split(":")) searched.push([name, folder]);
      if (LAUNCHER.test(`${words[start]} ${words[start + 1]}`)) start++;
      else if (!name && !PREFIX.test(words[start] ?? "")) break;
    }
    const observed = piped || now.observed || now.kept;
    const within = outer.at(-1)?.words;
    const listAt = words[0] === "xargs" ? words.findIndex((word) => word === "-a" || word === "--arg-file") : -1;
    if (listAt > 0) inputs.push(words[listAt + 1] ?? "");
    const lists = feedsList || within?.[0] === "for" || /^(xargs|done|mapfile|readarray)$/.test(words[0] ?? "");
    if (start < words.length || inputs.length > 0) {
      commands.push({ words: words.slice(start), inputs, observed, within, lists });
    }
    now = frame(now.observed, now.closer);
  };
  for (let at = 0; at < script.length; ) {
    TOKEN.lastIndex = at;
    const token = now.quoted && script[at] === "'" ? "'" : (TOKEN.exec(script)?.[0] ?? " ");
    at += token.length;
    if (token === now.closer && !now.quoted) {
      endCommand(false);
      now = outer.pop() ?? now;
      add(UNKNOWN);
    } else if (/^([$<>]\(|`)$/.test(token) || (token === "(" && !now.quoted)) {
      outer.push(now);
      now = frame(token !== "(" || now.observed, token === "`" ? token : ")");
    } else if (token === '"') {
      now.quoted = !now.quoted;
      add("");
    } else if (/^\$./.test(token)) {
      const [, name = "", fallback] = /^\$\{?(\w*)(?::?[-=](.*)\})?/.exec(token) ?? [];
      const value = variables.get(name) ?? fallback ?? UNKNOWN;
      const [first = "", ...others] = now.quoted ? [value] : value.split(" ");
      add(first.replaceAll(EITHER, EITHER + (now.word ?? "").slice(0, 200)));
      for (const other of others) {
        endWord();
        add(other);
      }
    } else if (token[0] === "\\") {
      if (token !== "\\\n") add(token.slice(1));
    } else if (now.quoted) add(token);
    else if (token[0] === "'") add(token.slice(1, -1));
    else if (token === "#" && now.word === undefined) at = (script.indexOf("\n", at) + 1 || script.length + 1) - 1;
    else if (token === "|") {
      const next = script.slice(at, at + 200);
      endCommand(
        !/^\s*(tee|cat|tail|head)\b[^|\n]*($|\n)/.test(next),
        /^[^;&\n]*\b(xargs|while)\b|^\s*(ba)?sh *($|[;&\n])/.test(next),
      );
    } else if (/^([;\n&)]|&&|\|\|)$/.test(token)) endCommand(false);
    else if (/^\s$|>&/.test(token)) endWord();
    else if (/^[\d&]?[<>]/.test(token)) {
      endWord();
      now.redirect = token;
    } else add(token);
  }
  endCommand(false);
  return commands;
}
