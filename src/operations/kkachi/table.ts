import type { Table } from "../operation.ts";

export const kkachiOperations = {} satisfies Table;
