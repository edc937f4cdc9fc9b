import type { Table } from "../operation.ts";

export const contractOperations = {} satisfies Table;
