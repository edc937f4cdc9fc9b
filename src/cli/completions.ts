import * as v from "valibot";
import { field, list, type Operation, operation } from "../operations/operation.ts";
import type { Program } from "../text/programs.ts";

/** Each script asks the program for candidates, so it stays right across upgrades. With none, it offers files. */
const SCRIPTS = {
  bash: (name: string): string => `_${name}() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    printf -v line %q "\${line%%$'\\t'*}"
    COMPREPLY+=("$line")
  done < <(${name} completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _${name} ${name}`,
  zsh: (name: string): string => `#compdef ${name}
_${name}() {
  local -a found
  found=(\${(f)"$(${name} completions zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found//:/\\\\:}")
  found=(\${found/$'\\t'/:})
  if (( $#found )); then _describe ${name} found; else _files; fi
}
if [[ $funcstack[1] == _${name} ]]; then _${name} "$@"; else compdef _${name} ${name}; fi`,
  fish: (name: string): string => `function __${name}_complete
  set -l current (commandline -ct)
  set -l found (${name} completions fish -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$current"
  end
end
complete -c ${name} -f -a '(__${name}_complete)'`,
};

export function completions(program: Program): Operation {
  return operation({
    summary: "Print the script for tab completion in a shell",
    details: `bash, in ~/.bashrc:                eval "$(${program.name} completions bash)"
zsh, in ~/.zshrc after compinit:   eval "$(${program.name} completions zsh)"
fish, in config.fish:              ${program.name} completions fish | source`,
    effect: "read",
    callers: "anyone",
    input: {
      shell: field(v.picklist(["bash", "zsh", "fish"]), "bash, zsh or fish"),
      words: list("After --, a command line whose last word to complete; the script passes this"),
    },
    cli: { positional: ["shell", "words"] },
    async run({ shell, words }, context): Promise<string> {
      if (!words) return SCRIPTS[shell](program.name);
      const found = await (await import("./candidates.ts")).candidates(program, words, context);
      return found.map((parts) => parts.map((part) => part.replace(/\s+/g, " ")).join("\t")).join("\n");
    },
  }) as Operation;
}
