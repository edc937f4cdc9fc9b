import { fileURLToPath } from "node:url";
import { ledgerScenario } from "../ledger.js";
import { prepare as openContracts } from "./2-status.js";

const CLIENT = fileURLToPath(new URL("../mcp-client.js", import.meta.url));

export function prepare(stage) {
  const steps = [
    ["an empty project", () => {}],
    ["100 open contracts", openContracts],
    ["100 open contracts and 1,000 debts", ledgerScenario(1000)],
  ];
  return steps.map(([title, grow]) => {
    let grown = false;
    const served = (node, runs) => {
      if (!grown) grow(stage);
      grown = true;
      return JSON.parse(stage.run(process.execPath, [CLIENT, node, `${runs}`]).out);
    };
    return { title: `MCP \`status\`, ${title}`, budgets: { time: 0.33 }, served };
  });
}
