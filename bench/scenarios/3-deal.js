import { bind } from "../contract.js";

export const title = "A deal: bind, verify, deliver, review";

export function prepare(stage) {
  let number = 0;
  const sample = (keiyaku) => {
    const { id, worktree, work } = bind(keiyaku, number++);
    stage.commit(work, worktree);
    keiyaku(["verify", id]);
    keiyaku(["deliver", id]);
    keiyaku(["review", id, "--satisfied", "--summary", "ok"]);
    // Fails unless the work landed.
    stage.git(["cat-file", "-e", `main:${Object.keys(work)[0]}`]);
  };
  return { budgets: { time: 12, git: 30 }, sample };
}
