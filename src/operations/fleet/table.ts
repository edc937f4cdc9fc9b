import type { Table } from "../operation.ts";

export const fleetOperations = {
  run: () => import("./run.ts"),
  join: () => import("./join.ts"),
  inbox: () => import("./inbox.ts"),
  report: () => import("./report.ts"),
  plan: () => import("./plan.ts"),
  demo: () => import("./demo.ts"),
} satisfies Table;
