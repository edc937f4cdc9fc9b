/** A contract document. */
export function terms(title, { region = ["**"], checks = [], rewrites = [] } = {}) {
  const fenced = (heading, globs) => (globs.length > 0 ? [`## ${heading}`, "```", ...globs, "```"] : []);
  const verification = checks.length > 0 ? ["## Verification"] : [];
  return [
    `# ${title}`,
    "## Objective",
    `${title}.`,
    ...fenced("Region", region),
    ...fenced("Rewrites", rewrites),
    ...verification,
    ...checks.flatMap((script) => ["```bash", script, "```"]),
    "",
  ].join("\n");
}

/** Binds a contract in the world `w` and commits `files` in its worktree. `flags` go to `bind`. */
export async function deal(w, title, { files, flags = [], ...rest } = {}) {
  const bound = await w.ok(["bind", "-", ...flags], { input: terms(title, rest) });
  if (files) w.commit(files, bound.worktree);
  return bound;
}

/** The same, and delivers it. */
export async function delivered(w, title, options) {
  const bound = await deal(w, title, options);
  await w.ok(["deliver", bound.id]);
  return bound;
}

export const statuses = (receipt) => receipt.requirements.map(({ status }) => status);
