import { bind } from "../contract.js";

export const title = "`status`, 100 open contracts";

export function prepare(stage) {
  const open = (from, to) =>
    stage.measure((keiyaku) => {
      for (let number = from; number < to; number++) {
        const { id, worktree, work } = bind(keiyaku, number);
        if (number % 5 !== 0) continue;
        stage.commit(work, worktree);
        keiyaku(["deliver", id]);
      }
    });
  const sample = (keiyaku) => keiyaku(["status"]);
  open(0, 5);
  // The number of git processes must not grow with the board.
  const { git } = stage.count(sample);
  open(5, 100);
  return { budgets: { time: 2.5, git, bytes: 2000 }, sample };
}
