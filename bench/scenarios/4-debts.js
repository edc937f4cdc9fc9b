import { ledgerScenario } from "../ledger.js";

export const prepare = ledgerScenario(1000, { time: 2.5, memory: 150 });
