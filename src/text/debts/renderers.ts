import type { debtOperations } from "../../operations/debts/table.ts";
import type { Renderers } from "../renderer.ts";

export const renderers: Renderers<typeof debtOperations> = {};
