import type { Table } from "../operation.ts";

export const debtOperations = {} satisfies Table;
