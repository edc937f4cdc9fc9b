import { ledgerScenario } from "../ledger.js";

export const title = "`debt next`, 1,000 debts";

export const prepare = ledgerScenario(1000, 2.5);
