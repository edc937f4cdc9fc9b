export const title = "`verify --all`, 32 deliveries";

const DOCUMENT =
  "# Add a file\n\n## Objective\nIt exists.\n\n## Region\nnew/\n\n## Verification\n```sh\ntest ! -e new/bad\n```\n";

export function prepare(stage) {
  const train = (names) => {
    let runs;
    stage.measure((keiyaku) => {
      for (const name of names) {
        const { id, worktree } = keiyaku(["bind", "-", "--gates", "verified", "--json"], { input: DOCUMENT });
        stage.commit({ [`new/${name}`]: `${name}\n` }, worktree);
        keiyaku(["deliver", id]);
      }
      runs = keiyaku(["verify", "--all", "--json"], { status: Number(names.includes("bad")) }).runs;
    });
    // Fails unless the good work landed.
    for (const name of names) if (name !== "bad") stage.git(["cat-file", "-e", `main:new/${name}`]);
    return runs;
  };
  const names = (prefix) => Array.from({ length: 32 }, (_, number) => `${prefix}${number}`);
  const counts = { runs: train(names("a")), runsOneBad: train(names("b").with(13, "bad")) };
  return { budgets: { runs: 1, runsOneBad: 10 }, counts };
}
