import type { Table } from "../operation.ts";

export const fleetOperations = {
  run: () => import("./run.ts"),
  report: () => import("./report.ts"),
  demo: () => import("./demo.ts"),
} satisfies Table;
