/**
 * A debt's text notes which checks a planner wrote, so that they stay a planner's however it is bound.
 * A check that a person edits gets a new id, and so becomes theirs.
 */
export function plannedNote(ids: string[]): string {
  return `<!-- planned: ${ids.join(" ")} -->`;
}

export function plannedIn(document: string): string[] {
  return [...document.matchAll(/^<!-- planned: ([\da-f ]+) -->/gm)].flatMap(([, ids = ""]) => ids.split(" "));
}
