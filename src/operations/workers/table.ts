import type { Table } from "../operation.ts";

export const workerOperations = {} satisfies Table;
