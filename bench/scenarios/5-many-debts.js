import { ledgerScenario } from "../ledger.js";

export const title = "`debt next`, 10,000 debts";

export const prepare = ledgerScenario(10_000, 5);
