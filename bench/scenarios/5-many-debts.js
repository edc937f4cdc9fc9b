import { ledgerScenario } from "../ledger.js";

export const prepare = ledgerScenario(10_000, { time: 5, memory: 150 });
