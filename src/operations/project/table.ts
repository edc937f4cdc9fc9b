import type { Table } from "../operation.ts";

export const projectOperations = {
  settings: () => import("./settings.ts"),
} satisfies Table;
