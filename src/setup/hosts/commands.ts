import { ownCommand } from "../../system/launchers.ts";
import { launchNote } from "./skills.ts";

export interface SlashCommand {
  name: string;
  description: string;
  prompt: string;
}

const LOOP_OPTIONS = `--tasks-file PATH, --config-file PATH, --weights-file PATH, --mode NAME, --mode-file PATH,
--mode-dir PATH, --max-iterations N, --completion-promise TEXT, --tests-failing, --epsilon 0..1, --seed N,
--block-after N, --verify COMMAND`;

/**
 * Kkachi's slash commands for `host`, which puts the user's words where `placeholder` stands. No host is asked to run
 * a shell with those words: they reach only the model, as text.
 */
export function slashCommands(host: string, placeholder: string): SlashCommand[] {
  const run = (...words: string[]): string => `\n\n    ${ownCommand("kkachi", ...words)}`;
  const show = (name: string, description: string): SlashCommand => ({
    name,
    description,
    prompt: `Run this in the shell, show the user what it prints, and do nothing else:${run(name)}\n`,
  });
  const loop = `Start a Kkachi loop. Run this in the shell, with the user's options and goal in place of the capitals:${run("setup", "--host", host)} OPTIONS -- 'GOAL'

Put the goal and each option's value in single quotes, and write a single quote inside them as '\\'', so that the shell
expands nothing. Add no option that the user did not give. The options are:
${LOOP_OPTIONS}.

If there is no goal, ask for one. If setup fails, show its error and stop. Otherwise run this for the first task:${run("prompt")}

Do that one task as it says, then end your reply. The loop hands you the next one.
${launchNote("kkachi")}

The user's goal and options:

${placeholder}
`;
  const others = [
    show("init", "Write example tasks and a config where there are none, and check them"),
    { name: "loop", description: "Work through the ranked tasks towards a goal, one at a time", prompt: loop },
    show("status", "Show the loop and its top task"),
    show("modes", "List the ranking modes"),
    show("cancel", "End the loop and leave the tasks as they are"),
  ];
  const help = `Show the user this, and do nothing else:

Kkachi ranks the tasks in .kkachi/tasks.json and hands over one at a time. Its slash commands:

${others.map(({ name, description }) => `- ${name}: ${description}`).join("\n")}

loop takes a goal and these options: ${LOOP_OPTIONS}.
It stops when nothing is pending, at the cap, on the completion promise, or when you interrupt it or move on.
`;
  return [...others, { name: "help", description: "Explain Kkachi's commands and options", prompt: help }];
}
