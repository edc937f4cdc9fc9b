import { fileURLToPath } from "node:url";
import { bind } from "../contract.js";
import { ledgerScenario } from "../ledger.js";

const CLIENT = fileURLToPath(new URL("../board-client.js", import.meta.url));

export function prepare(stage) {
  let last;
  ledgerScenario(5000)(stage);
  stage.measure((keiyaku) => {
    for (let number = 0; number < 200; number++) {
      last = bind(keiyaku, number);
      if (number % 5 !== 0) continue;
      stage.commit(last.work, last.worktree);
      keiyaku(["deliver", last.id]);
    }
  });
  return [
    ["open", "first data", 25],
    ["fact", "a new fact", 6],
  ].map(([work, title, time]) => ({
    title: `Board, 200 contracts and 5,000 debts: ${title}`,
    budgets: { time },
    served: (node, runs) => JSON.parse(stage.run(process.execPath, [CLIENT, node, `${runs}`, work, last.id]).out),
  }));
}
