import type { Table } from "../operation.ts";

export const projectOperations = {
  init: () => import("./init.ts"),
  doctor: () => import("./doctor.ts"),
  settings: () => import("./settings.ts"),
} satisfies Table;
