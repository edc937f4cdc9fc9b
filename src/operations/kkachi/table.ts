import type { Table } from "../operation.ts";

export const kkachiOperations = {
  rank: () => import("./rank.ts"),
} satisfies Table;
