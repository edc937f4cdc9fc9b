import type { Table } from "../operation.ts";

export const fleetOperations = {
  run: () => import("./run.ts"),
  demo: () => import("./demo.ts"),
} satisfies Table;
