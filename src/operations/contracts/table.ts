import type { Table } from "../operation.ts";

export const contractOperations = {
  status: () => import("./status.ts"),
  bind: () => import("./bind.ts"),
  verify: () => import("./verify.ts"),
  deliver: () => import("./deliver.ts"),
  review: () => import("./review.ts"),
  history: () => import("./history.ts"),
  abandon: () => import("./abandon.ts"),
} satisfies Table;
