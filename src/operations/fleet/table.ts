import type { Table } from "../operation.ts";

export const fleetOperations = {} satisfies Table;
